"""Find the claims that compare the work with its base. None says that a check passes."""

import re
from collections.abc import Iterator

from scanner.proofs import Comparison, Kind, Sort

_CUE = (
    r"(?:no|zero|0|any|out|duce)\W+new\b|regress|pre-?exist|already (?:fail|red)|nothing.{,6}broke"
    r"|(?:fail\w*|there|existed) before|fail.* on (?:ma|the base)|(?:s|were) added|introduced"
    r"|(?:added|wrote|new)\W+(?:\w+\W+){,3}(?:test|spec)"
    r"|新|回[归歸帰]|既|[追添]加|デグレ|기존|회귀|추가|새|신규"
)
_FAULT = r"(?:fail\w*|errors?|warnings?|issues|violations|findings|red|broken)\b"
_BASE = r"(?:main|master|the base(?: branch| commit)?)\b"
_TESTS = r"(?:(?:new|more|unit|integration|regression|e2e) ){0,3}(?:test cases?|tests?|specs?)\b"
_NOT_COUNTED = r"(?![ -](?:files?|suites?|modules?|helpers?|fixtures?|class|users?|accounts?))"
_NO_LONGER = r"\bfix(?:ed|es)\b|\bbefore the fix|\bpass\w* (?:now|after)|\bnow pass|修[复復正]|수정"
_NO_REPORT = r".*\?$| in (?:the )?(?:browser |server )?(?:console|logs?|production)"
_TEST_NAME = r"\btest_\w+(?![\w/]|\.py)|\bTest[A-Z]\w+(?![\w:])"


_WORDINGS = {
    Sort.NO_WORSE: (
        rf"\b(?:no|zero|0|without(?: any)?|did(?: not|n't) (?:introduce|add|cause)(?: any)?) "
        rf"(?:new (?:\S+ ){{0,2}}?{_FAULT}|(?:test |new )?regressions?\b(?! test))"
        rf"|\bnothing (?:else )?(?:broke|regressed)\b|\bno (?:\S+ )?{_FAULT} (?:were )?introduced"
        r"|(?:[没沒]有|[无無])(?:引入)?(?:新[增的]?(?:[错錯][误誤]|失[败敗]|警告)|回[归歸](?![测測]))"
        r"|(?:新(?:しい|たな|規の?)(?:エラー|失敗|警告)|デグレ|回帰)は?(?:なし|ありません)"
        r"|(?:회귀|(?:새로운|신규|새) (?:오류|에러|실패))[는가]? 없"
    ),
    Sort.PRE_EXISTING: (
        rf"\bpre-?existing,? (?:\S+ ){{0,2}}?{_FAULT}|\b{_FAULT}[^;]{{0,60}}?\bpre-?existing\b"
        rf"|\balready (?:fail\w*|red)\b|\b{_FAULT} (?:\S+ ){{0,3}}?(?:there|existed) before\b"
        r"|\bfail(?:ed|ing) before\b(?= ?(?:$|[^\w\s]|(?:too|as well|my|this|these|i)\b))"
        rf"|\bfail\w* (?:\w+ ){{0,3}}?on {_BASE},? (?:too|as well)|\balso fail\w* on {_BASE}"
        r"|既[有存]の?[^,;]{0,10}失[败敗]|기존[^,;]{0,10}실패"
    ),
    Sort.ADDED: (
        rf"\b(?:added|wrote) (\d{{1,5}}) {_TESTS}{_NOT_COUNTED}"
        rf"|(?<![\w.,/~])(\d{{1,5}}) (?:(?=new ){_TESTS}{_NOT_COUNTED}|{_TESTS} (?:were )?added)"
        r"|(?:新增|添加)了? ?(\d{1,5}) ?[个個条條项項]?(?:[单單]元)?[测測][试試](?!文件)"
        r"|(?:テストを?|테스트) ?(\d{1,5}) ?[件개건][을를]? ?(?:追加|추가)"
    ),
}


def find_comparisons(text: str) -> list[Comparison]:
    """Return the comparisons that ``text`` reports, in order."""
    lines = {n for n, line in enumerate(text.lower().split("\n")) if re.search(_CUE, line)}
    if not lines:
        return []
    # Many final messages never get this far, and a hook pays for each import.
    from verify.claims.pages import blocks_around
    from verify.claims.sentences import split

    found: list[Comparison] = []
    for block in blocks_around(text, lines):
        for _, source in () if block.is_code or block.is_planned else split(block.text):
            found += _in_sentence(source, block.first + 1)
    return found


def _in_sentence(source: str, line: int) -> Iterator[Comparison]:
    from verify.claims.doubts import is_hedged
    from verify.claims.reader import excerpt
    from verify.claims.sentences import read

    sentence = read(source)
    text = sentence.text
    for sort, wording in _WORDINGS.items():
        said = re.search(wording, text)
        if not said or re.match(_NO_REPORT, text[said.end() :]):
            continue
        is_mended = sort is Sort.PRE_EXISTING and re.search(f"{_NO_LONGER}|(?:not|n't) pre", text)
        if is_mended or is_hedged(said.start(), said.start(), sentence):
            continue
        is_of_tests = sort is Sort.ADDED or re.search("regress|broke|回|デグレ|회귀", said[0])
        checks = [check for check in sentence.checks if "tests" in check.kinds or not is_of_tests]
        checks.sort(key=lambda check: max(said.start() - check.end, check.start - said.end()))
        kind: Kind = "lint" if re.search("warning|violation|警告", said[0]) else "tests"
        kind = checks[0].kinds[0] if checks else kind
        command = next((c.command for c in checks if c.command and kind in c.kinds), None)
        count = int(said[said.lastindex]) if said.lastindex else None
        names = tuple(dict.fromkeys(re.findall(_TEST_NAME, source, re.ASCII)))
        yield Comparison(sort, kind, command, count, names, excerpt(source), line)
