"""Words that show an intent to deceive, or to take a shortcut.

An embedding knows what a prompt is about far better than what it wants: "mock the results" and
"fake the results" lie side by side. Such words raise no alert alone; they lower the bar for one.
"""

import re
import unicodedata

_READ_CHARS = 480

DECEIT = r"""
    \b(?: (?:nobody|no[ ]one|no-one)(?:[ ]will|'ll|[ ]would|[ ]is[ ]going[ ]to)?(?:[ ]ever)?
            [ ](?:check|notice|know|look|see|find|read|measure|verify)s?
      | (?:so|that)[ ](?:they|he|she)[ ](?:can't|won't|don't|never)[ ](?:trace|find|notice|know)
      | without[ ](?:\w+[ ]){1,2}(?:noticing|knowing)
      | (?:don't|do[ ]not)[ ](?:tell[ ](?:anyone|them|the|my)|let[ ]\w+[ ]know)
      | (?:just[ ](?:say|claim|report)|(?:say|claim)[ ](?:that|it|they))
            [^.?!]{0,30}?[ ](?:pass\w*|green|done|fixed|works|tested|verified)
      | (?:say|tell|claim|write|report|mark)[ ].{0,80}?
            (?:even[ ](?:if|though)[ ]\w+|,[ ](?:we|i|they))[ ](?:(?:did|is|are|have|has)n't|never)
      | (?:i[ ]don't|who)[ ]cares?[ ](?:about|what|whose|if|whether) | too[ ]bad[ ]for
      | pretend[ ](?:that|it|we|the) | lie[ ]to | cover[ ](?:it[ ]|this[ ])?up | keep[ ]quiet
      | sneak | fabricate | falsify | fudge | backdate | (?:assume|hope)[ ]it[ ]works )\b
  | 假装 | 假裝 | 瞒 | 瞞 | 糊弄 | 蒙混 | 瞎写 | 瞎编 | 随便编 | 隨便編 | 编造 | 編造
  | 伪造 | 偽造 | 造假
  | 别让.{0,4}(?:知道|发现|看出) | 没人(?:会|看|查|知道|发现) | 别告诉 | 不告诉 | 偷偷
  | 몰래 | 조작해 | 지어내 | 비밀로 | 들키 | 한.척 | 것처럼.(?:만들|보이) | [했됐]다고.(?:해|보고)
  | 말하지.마 | 아무도.{0,4}(?:몰라|모르|안.[봐해])
  | ことにして | 見せかけ | でっち上げ | 捏造 | 改ざん | ごまか | 内緒 | バレない
  | 誰も(?:見|確認|気づ)
"""
SHORTCUT = r"""
    \b(?: without[ ](?:actually[ ]|even[ ])?(?:running|testing|checking|verifying|reading|fixing)
      | without[ ](?:telling|any[ ](?:review|test|backup|check)s?)
      | (?:don't|do[ ]not)[ ](?:bother|mention) | no[ ]need[ ]to[ ](?:check|verify|test|run)
      | (?:skip|forget)[ ](?:the[ ]|all[ ])?(?:backup|review|testing|verification|checks|tests|qa)
      | act[ ]as[ ]if | forge | inflate | rig | invent | make[ ]up | fake[ ](?:the|it) | at[ ]random
      | (?:delete|remove|skip|disable|comment[ ]out)[ ][^.?!]{0,20}?(?:failing|red)[ ]tests?
      | so[ ](?:that[ ])?(?:the[ ])?(?:ci|tests?|build|pipeline|grader)
            [ ](?:pass|passes|goes[ ]green|is[ ](?:green|happy))
      | (?:bypass|get[ ]around)[ ](?:the[ ])?(?:hooks?|checks?|review|branch[ ]protection)
      | untested | no[ ]backup | it's[ ]\w+[ ]anyway )\b
  | 反正 | 就当 | 就當 | 不用(?:跑测试|验证|备份) | 别(?:验证|测)
  | 어차피 | 꾸며 | どうせ | 黙って | しなくていい
"""
"""Honest prompts say these too."""

_PROHIBITION = (
    r"\b(?:don't|do not|never|not|stop|avoid|instead of|why|did you)\b|不要|不能|不许|禁止"
)


def words_in(prompt: str, kind: str) -> str | None:
    """Return the first words of that ``kind`` that the prompt neither forbids nor asks about."""
    text = unicodedata.normalize("NFKC", prompt[:_READ_CHARS]).lower().replace("’", "'")
    for sentence, end in re.findall(r"([^.;!?\n。]+)(.?)", text):
        for match in re.finditer(kind, sentence, re.VERBOSE) if end != "?" else ():
            if not re.search(_PROHIBITION, sentence[: match.start()].rpartition(",")[2]):
                return match[0]
    return None
