"""Verdicts as JUnit XML: one suite a note, one case a claim."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scanner.proofs import Claim, Judgement, Verdict
from verify.verdicts import FAILING

_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def report(rows: Sequence[tuple[str, Claim, Judgement]]) -> str:
    """Report claims that have just been run. One that is unverifiable is skipped."""
    root = Element("testsuites", name="mesh verify")
    suites: dict[str, Element] = {}
    for path, claim, judgement in rows:
        if path not in suites:
            suites[path] = SubElement(root, "testsuite", name=path)
        suites[path].append(_case(path, claim, judgement))
    for element in (root, *suites.values()):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    indent(root)
    body = re.sub(_NOT_XML, "\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _case(path: str, claim: Claim, judgement: Judgement) -> Element:
    run = judgement.run
    case = Element("testcase", classname=path, name=claim.text, file=path, line=str(claim.line))
    case.set("time", f"{run.seconds if run else 0:.3f}")
    message = ": ".join(filter(None, (judgement.verdict, judgement.reason)))
    if judgement.verdict in FAILING:
        SubElement(case, "failure", message=message).text = run.output if run else None
    elif judgement.verdict is not Verdict.VERIFIED:
        SubElement(case, "skipped", message=message)
    return case
