"""A memory's title, id and tags, from its text."""

import re
import unicodedata

from mesh.extensions.common.governed_files import digest_of
from recall.terms import terms_of

_SYLLABLE = "[가-힣](?=(?P<vowel>[아-잏])?)"
# The Revised Romanization, letter by letter: the format allows only a-z and 0-9 in an id.
_INITIALS = "g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h"
_VOWELS = "a,ae,ya,yae,eo,e,yeo,ye,o,wa,wae,oe,yo,u,wo,we,wi,yu,eu,ui,i"
_FINALS = ",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t"
_FINALS_BEFORE_A_VOWEL = ",g,kk,ks,n,nj,n,d,r,lg,lm,lb,ls,lt,lp,r,m,b,ps,s,ss,ng,j,ch,k,t,p,"
_LONGEST = 72
_MOST_TAGS = 8


def title_of(text: str) -> str:
    sentence = re.split(r"(?<=[.!?]) ", re.sub(r"https?://", "", text), maxsplit=1)[0]
    if len(sentence) > _LONGEST:
        sentence = sentence[: _LONGEST + 1].rsplit(" ", 1)[0][:_LONGEST]
    return sentence.strip(" .#") or "Memory"


def id_of(title: str) -> str:
    spelled = unicodedata.normalize("NFKD", re.sub(_SYLLABLE, _romanized, title)).lower()
    bare = "".join(char for char in spelled if not unicodedata.combining(char))
    slug = re.sub(r"[^a-z0-9]+", "-", bare).strip("-")[: _LONGEST + 4].rstrip("-")
    return slug or f"memory-{digest_of(title)[:8]}"


def tags_of(text: str) -> list[str]:
    words = dict.fromkeys(re.findall(r"[^\W\d_][\w-]{1,30}", text.lower()))
    # The tag `always` would load the memory into every session.
    kept = [word for word in words if terms_of(word) and word not in ("always", "never")]
    return kept[:_MOST_TAGS]


def _romanized(syllable: re.Match[str]) -> str:
    rest, final = divmod(ord(syllable[0]) - ord("가"), 28)
    initial, vowel = divmod(rest, 21)
    finals = _FINALS_BEFORE_A_VOWEL if syllable["vowel"] else _FINALS
    return _INITIALS.split(",")[initial] + _VOWELS.split(",")[vowel] + finals.split(",")[final]
