"""Tell the prompts that carry no subject: "ok", "go on", thanks, and the client's notifications."""

import re
import unicodedata

from recall.terms import terms_of

_LONGEST = 80
_ENGLISH = """
    ok okay k kk yes yeah yep yup y n nope nah sure fine good great nice cool perfect awesome right
    correct exactly alright agreed approved lgtm thanks thank thx ty please pls plz continue proceed
    go going ahead carry keep next resume retry try stop wait hold done sounds looks works makes
    sense got let lets hi hello hey hmm oh ah well work job lot one way finish never mind sorry see
"""
# Longer phrases first. What is left over once these are taken out is a subject.
_CJK = """
    감사합니다 고맙습니다 알겠습니다 부탁합니다 부탁드려요 부탁해 알겠어 알았어 고마워 감사
    오케이 그렇게 이어서 계속 진행 좋습니다 좋아 좋네 맞아 그래 아니오 아니 다음 다시 잠깐
    그만 멈춰 안녕하세요 안녕 수고했어 해주세요 주세요 하세요 하자 해 줘 요 응 네 넵 예
    음 ᄋ ᄀ ᄏ 没问题 沒問題 就这样 就這樣 下一步 知道 明白 继续 繼續 谢谢 謝謝 多谢
    可以 接着 接著 开始 開始 不错 不錯 收到 辛苦 你好 不用 好 的 吧 嗯 对 對 是 行 请
    請 了 啊 呀 做 停 不 很 ありがとうございます ありがとう お願いいたします お願いします
    おねがいします お願い よろしく わかりました 分かりました こんにちは ください 大丈夫 オッケー
    続けて つづけて 続き 続行 進めて やって 了解 承知 しました いいえ いいよ いいね いい
    はい うん ええ どうぞ それで そのまま です 次へ 次 を ね よ
"""


def is_trivial(prompt: str) -> bool:
    if prompt.lstrip().startswith("<task-notification>"):
        return True
    if len(prompt) > _LONGEST:
        return not any(character.isalnum() for character in prompt)
    rest = re.sub("|".join(_CJK.split()), " ", unicodedata.normalize("NFKC", prompt))
    fillers = set(_ENGLISH.split())
    words = [word for word in re.findall(r"\w+", rest) if word.lower() not in fillers]
    return all(
        (word.isdecimal() and len(word) == 1) or (word.isascii() and not terms_of(word))
        for word in words
    )
