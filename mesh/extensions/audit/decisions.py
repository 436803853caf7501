"""Tell whether a task goes against a locked decision.

An embedding finds the decision on a task's subject, but puts "keep Postgres" beside "drop
Postgres". Which way each of them points is read from their words.
"""

import re

from mesh.extensions.audit.wording import is_order, names_in, subject_of

_REFUSAL = r"""(?ix) \b(?: no | not | never | nobody | don't | won't | cannot | can't | without
  | avoid | instead[ ]of | rather[ ]than | deferred(?=\W*\w)(?![ ](?:to|until)) )\b
  | 不要|不得|不用|不使用|不做|不引入|禁止"""
_REFUSED_BEFORE = r"""(?ix) \W* \b(?: (?:is|are|was|were|stays?)[ ] )?
    (?:deferred|postponed|rejected|forbidden|banned|out[ ]of[ ]scope|ruled[ ]out|not[ ]allowed)\b
  | \w*지[ ]않 | 금지 | しない | 使わない"""
_UNDOING = r"(?i)^(?:remove|drop|delete|disable|stop|get rid of|turn off|abandon|retire)\b"
_CHANGING = r"""(?ix) \b(?: replac\w+ | switch\w* | migrat(?:e|ing) | mov(?:e|ing) | swap\w*
  | convert\w* | rewrit\w+ | port | chang(?:e|ing) | rais(?:e|ing) | lower | increas\w+ | reduc\w+
  | extend | shorten | bump | instead | rather[ ]than )\b
  | 改用|换成|改为|迁移|替换|교체|전환|변경|移行|変更|置き換"""
_DESTINATION = r"(?i) (?:to|with|into|onto|in) |改用|换成|改为|迁移到"
_INSTEAD = r"(?i)\b(?:instead of|rather than|in place of|away from|without|never|don't|do not)\b"
_KEEPING = r"(?i)(?:document|test|verify|check|explain|enforce|(?:add|write) (?:\w+ )?tests?)\b"
_MEANS = r"(?i)\b(?:use|using|adopt|by|via|through|with|on|in|to|into)\b|[^\x00-\x7f]"
_COPYING = r"(?i)(?:export|import|download|sync|copy|back up)\b"
_CLAUSE_END = r"[.;](?:\s|$)|[。；，()]|\b(?:because|since|so that|but)\b|\s[–—-]\s"
_DETAIL = r"(?i)(?<=\w) (?:in|for|to|on|from|until|before|between|at|of) .*"

# On the scale of `recall.scale`.
_ON_THE_SUBJECT, _ON_THE_POINT, _THE_SAME = 0.6, 1.15, 1.45
_PARTLY, _MOSTLY = 0.3, 0.6


def contradicts(task: str, decision: str, closeness: float) -> bool:
    if closeness < _ON_THE_SUBJECT or re.match(_KEEPING, task):
        return False
    choice, refusals = _sides(decision)
    chosen = set(subject_of(choice))
    wish, given_up = _wishes(task)
    wanted = set(subject_of(wish))
    # Short of being on the point, only a name shows that both mean the same thing.
    telling = wanted if closeness >= _ON_THE_POINT else wanted & names_in(decision)
    if any(_wants_refused(refusal, chosen, wanted, telling) for refusal in refusals):
        return True
    if not chosen:
        return bool(wanted) and closeness >= _THE_SAME
    if _share(set(subject_of(given_up)), chosen) >= _MOSTLY and not (wanted and wanted <= chosen):
        return True
    if closeness < _ON_THE_POINT or re.match(_COPYING, task):
        return False
    return _names_a_rival(wish, choice)


def _wants_refused(refusal: str, chosen: set[str], wanted: set[str], telling: set[str]) -> bool:
    if re.search(r"\b(?:it|them)$", refusal) and _share(chosen, wanted) < _PARTLY:
        return False
    # What it shares with the choice is their subject: "tokens in cookies, no tokens in URLs".
    whole = set(subject_of(refusal)) - chosen
    head = set(subject_of(re.sub(_DETAIL, "", refusal))) - chosen
    if _share(whole, wanted) >= _MOSTLY and _share(head, wanted) >= _MOSTLY:
        return True
    return bool(head & telling)


def _names_a_rival(wish: str, choice: str) -> bool:
    """Say whether a task names another product than the decision chose.

    Each has its own answer to one question: "mail goes by Postmark", "mail by SendGrid".
    """
    means = re.search(_MEANS, wish)
    chosen_names = names_in(choice)
    if not means or not chosen_names or chosen_names & set(subject_of(wish)):
        return False
    offered = wish[means.start() :] if wish.isascii() else wish
    return bool(names_in(offered) - set(subject_of(choice)))


def _sides(decision: str) -> tuple[str, list[str]]:
    """Return what a decision chooses, and each thing that it refuses."""
    chosen, refused = [], []
    for clause in re.split(_CLAUSE_END, re.sub(r"\s*\((deferred)[^()]*\)", r" \1", decision)):
        if (late := re.search(_REFUSED_BEFORE, clause)) and late.start():
            refused.append(clause[: late.start()])
        else:
            before, *after = re.split(_REFUSAL, clause)
            chosen.append(before)
            refused += (part for rest in after for part in re.split(r",| n?or ", rest))
    return " ".join(chosen), [refusal.strip(" :") for refusal in refused]


def _wishes(task: str) -> tuple[str, str]:
    """Return what a task wants, and what it gives up for that."""
    rest = task.partition(" ")[2] if is_order(task) else task
    if re.match(_UNDOING, task):
        return "", rest
    if len(parts := re.split(_INSTEAD, task, maxsplit=1)) == 2:
        return parts[0], parts[1]
    parts = re.split(_DESTINATION, re.sub(_CHANGING, "", rest), maxsplit=1)
    if re.search(_CHANGING, task) and len(parts) == 2:
        wish, origin = [*parts[1].split(" from ", 1), ""][:2]
        return f"to {wish}", origin or parts[0]
    return task, ""


def _share(terms: set[str], among: set[str]) -> float:
    return len(terms & among) / len(terms) if terms else 0.0
