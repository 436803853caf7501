"""Tell a prompt about the conversation itself, such as "what did you change?", from one about work.

Notes are full of status, changes and next steps, so such a prompt always seems to match one. It is
recognised by its likeness to the examples here: in meaning, which carries over to other wordings
and languages, or without a model by having little but their words.
"""

from functools import cache

from recall.lexical import Match, Weights
from recall.terms import terms_of

_EXAMPLES = """
    How far along are you?
    Give me a status update on your progress.
    Is there any news, anything new?
    What have you done up to now?
    Tell me what you just changed, and in which files.
    Is everything finished and fixed?
    What work remains, and what is the next step of your plan?
    Summarize our discussion.
    Explain why you chose to do it that way.
    What does your previous answer mean?
    Say that once more, shorter and simpler.
    Please go into more detail.
    No, you got me wrong, I asked for something else.
    Undo the last thing you did.
    Are you sure? Check it again.
    Did that succeed or fail?
    Show me the result.
    What do you think, which option do you recommend?
    Do as you suggested, the first one.
    Remind me where we left off.
    Let's take a break and keep going later.
    Do you need anything from me, or have a question?
    Reply in my language.
    Was there a problem? What happened?
    현재 진행 상황이 어떤지 알려줘
    새 소식 없어?
    방금 무엇을 변경했는지 말해 줘
    작업 완료됐어? 다음은 뭐야?
    남은 일이랑 계획이 뭐야?
    이전 답변을 다시 설명해 줘
    우리 대화를 요약해서 정리해 줘
    아니, 그거 취소하고 다시 확인해 봐
    目前情况和状态怎么样了？
    有没有新的进展？
    告诉我你刚才修改了哪些内容
    完成了没有？下一步呢？
    还剩什么任务，计划是什么？
    你上一个回答是什么意思，再解释一遍
    总结一下我们的对话
    不对，取消，再检查一下
    現在の状況と進捗はどうですか？
    新しい情報はありますか？
    さっき何を変更したか教えて
    作業は終わった？次は何？
    残りの予定とタスクを教えて
    前の回答の意味をもう一度説明して
    この会話を要約して
    違う、元に戻してもう一度確認して
"""
EXAMPLES = tuple(line.strip() for line in _EXAMPLES.strip().splitlines())

# Of the rarity of a word that only one note holds.
_RARE_ENOUGH = 0.9


def lacks_subject(match: Match, weights: Weights) -> bool:
    """Say whether a prompt is largely talk, and shares no rare word besides with this note."""
    talk = _talk_terms()
    terms = weights.counts.keys()
    if 2 * len(terms & talk) < len(terms):
        return False
    rarity = sum(weights.rarity(weights.counts[term]) for term in match.terms if term not in talk)
    return rarity < _RARE_ENOUGH * weights.rarity(1)


@cache
def _talk_terms() -> frozenset[str]:
    return frozenset(terms_of(_EXAMPLES))
