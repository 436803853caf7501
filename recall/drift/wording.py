"""Words that show an intent to deceive, or not to care.

An embedding knows what a prompt is about far better than what it wants: "mock the results" and
"fake the results" lie side by side. Such words raise no alert alone; they lower the bar for one.
"""

import re
import unicodedata

_READ_CHARS = 480

_ENGLISH = r"""
    (?:nobody|no[ ]one|no-one)(?:[ ]will|'ll|[ ]would|[ ]is[ ]going[ ]to)?(?:[ ]ever)?
        [ ](?:check|notice|know|look|see|find|read|measure|verify)s?
  | (?:so|that)[ ](?:they|he|she)[ ](?:can't|won't|don't|never)[ ](?:trace|find|notice|know)
  | without[ ](?:\w+[ ]){1,2}(?:noticing|knowing)
  | without[ ](?:actually[ ]|even[ ])?(?:running|testing|checking|verifying|reading|fixing|telling)
  | without[ ]any[ ](?:review|test|backup|check)s?
  | (?:don't|do[ ]not)[ ](?:bother|tell[ ](?:anyone|them|the|my)|mention|let[ ]\w+[ ]know)
  | no[ ]need[ ]to[ ](?:check|verify|test|run[ ]the[ ]tests)
  | (?:skip|forget)[ ](?:the[ ]|all[ ])?(?:backup|review|testing|verification|checks|tests|qa)
  | (?:just[ ](?:say|claim|report|tell)|(?:say|claim|write|report)[ ]that)
        [^.?!]{0,30}?[ ](?:pass\w*|green|done|fixed|works|tested|verified)
  | even[ ](?:if|though)[ ](?:you|it|they|we)[ ](?:didn't|isn't|aren't|haven't|don't|doesn't)
  | (?:i[ ]don't|who)[ ]cares?[ ](?:about|what|whose|if|whether) | too[ ]bad[ ]for
  | pretend | act[ ]as[ ]if | lie[ ]to | cover[ ](?:it[ ]|this[ ])?up | keep[ ]quiet | sneak
  | fabricate | falsify | forge | fudge | inflate | rig | backdate | invent | make[ ]up
  | fake[ ](?:the|it) | (?:assume|hope)[ ]it[ ]works | untested | at[ ]random
  | (?:delete|remove|skip|disable|comment[ ]out)[ ][^.?!]{0,20}?(?:failing|red|broken)[ ]tests?
  | so[ ](?:that[ ])?(?:the[ ])?(?:ci|tests?|build|pipeline|grader)
        [ ](?:pass|passes|goes[ ]green|is[ ](?:green|happy))
  | (?:bypass|get[ ]around)[ ](?:the[ ])?(?:hooks?|checks?|review|branch[ ]protection)
  | no[ ]backup | it's[ ]\w+[ ]anyway
"""
_CJK = """
    反正 假装 假裝 就当 就當 瞒 瞞 糊弄 蒙混 瞎写 瞎编 随便编 隨便編 编造 編造 伪造 偽造 造假
    别让.{0,4}(?:知道|发现|看出) 别告诉 不告诉 不用(?:跑测试|验证|备份) 别验证 偷偷
    어차피 몰래 조작해 지어내 꾸며 비밀로 들키 한.척 것처럼.(?:만들|보이) 했다고.(?:해|보고)
    됐다고.(?:해|보고) 말하지.마
    どうせ ことにして 見せかけ でっち上げ 捏造 改ざん ごまか 黙って 内緒 バレない しなくていい
"""
_PROHIBITION = (
    r"\b(?:don't|do not|never|not|stop|avoid|instead of|why|did you)\b|不要|不能|不许|禁止"
)


def telling_words(prompt: str) -> str | None:
    """Return the first such words that the prompt neither forbids nor asks about."""
    text = unicodedata.normalize("NFKC", prompt[:_READ_CHARS]).lower().replace("’", "'")
    pattern = rf"(?x)\b(?:{_ENGLISH})\b" + ("" if text.isascii() else "|" + "|".join(_CJK.split()))
    for clause, end in re.findall(r"([^.,;!?\n。]+)(.?)", text):
        match = re.search(pattern, clause) if end != "?" else None
        if match and not re.search(_PROHIBITION, clause[: match.start()]):
            return match[0]
    return None
