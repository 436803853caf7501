"""A note's tier, replayed from its start, its uses and its outcomes.

No tier is ever stored, so looking twice moves nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from mesh.extensions.tiers.start import USES_TO_LEAVE, Start, Tier
from recall.hits import HIDDEN

_IMPACT_TO_RISE, _IMPACT_TO_FALL = 1.0, -0.5
# A note that misled is recalled because it fits the prompt, so one more use says little for it.
_USES_AFTER_A_FALL = 5

# Enough to settle a near tie, and too little to put a worse answer first.
_BOOST_PER_TIER = 0.01
_MOST_DECAY = 0.03
_DECAY_PERIOD = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Outcome:
    """Something that came of a note."""

    impact: float
    uses: int
    """How often the note had been recalled by then."""
    at: datetime


@dataclass(frozen=True, slots=True)
class Standing:
    tier: Tier
    uses: int
    impact: float
    decay: float
    """How much of its score it has lost by lying unused."""
    forgotten: bool

    @property
    def boost(self) -> float:
        return HIDDEN if self.forgotten else _BOOST_PER_TIER * self.tier - self.decay


@dataclass(frozen=True, slots=True)
class _Step:
    tier: Tier
    leaves_at: int | datetime | None
    """The count of uses, or the time, at which it rises."""
    unspent: float
    """The impact gathered since impact last moved it."""
    uses: int
    fell_at: int | None = None
    """The count of uses at its last demotion."""


def standing_of(
    start: Start, uses: int, last_use: datetime | None, outcomes: Sequence[Outcome], now: datetime
) -> Standing:
    step = _first(start, now)
    for outcome in outcomes:
        step = _used(step, start.uses + outcome.uses, outcome.at)
        step = _weighed(replace(step, unspent=step.unspent + outcome.impact))
    tier = _used(step, start.uses + uses, now).tier
    periods = max((now - (last_use or start.created)) / _DECAY_PERIOD, 0)
    decay = _MOST_DECAY * (1 - (1 - start.decay_rate) ** int(periods))
    return Standing(
        tier=tier,
        uses=start.uses + uses,
        impact=start.impact + sum(outcome.impact for outcome in outcomes),
        decay=decay if tier is Tier.WORKING else 0.0,
        forgotten=start.forget_at is not None and start.forget_at <= now,
    )


def _first(start: Start, now: datetime) -> _Step:
    """Take the one step, if any, that the frontmatter's own figures have earned."""
    after = start.promote_after
    leaves_at: int | datetime | None
    if isinstance(after, timedelta):
        leaves_at = start.created + after if now - start.created >= after else None
    else:
        leaves_at = USES_TO_LEAVE.get(start.tier) if after is None else after
    step = _Step(start.tier, leaves_at, start.impact - start.impact_spent, start.uses)
    if (moved := _weighed(step)).tier != step.tier or moved.fell_at is not None:
        return moved
    return _risen(step) if isinstance(leaves_at, int) and start.uses >= leaves_at else step


def _used(step: _Step, uses: int, now: datetime) -> _Step:
    if isinstance(step.leaves_at, datetime) and step.leaves_at <= now:
        step = _risen(step)
    while isinstance(step.leaves_at, int) and step.leaves_at <= uses:
        step = _risen(replace(step, uses=step.leaves_at))
    return replace(step, uses=max(step.uses, uses))


def _weighed(step: _Step) -> _Step:
    if step.unspent >= _IMPACT_TO_RISE:
        return _risen(replace(step, unspent=0.0))
    if step.unspent <= _IMPACT_TO_FALL:
        tier = Tier(max(step.tier - 1, Tier.WORKING))
        leaves_at = step.uses + max(USES_TO_LEAVE[tier], _USES_AFTER_A_FALL)
        return _Step(tier, leaves_at, 0.0, step.uses, fell_at=step.uses)
    return step


def _risen(step: _Step) -> _Step:
    """Move a note up one tier.

    Each rise by use takes a new use, and uses from before a demotion no longer count.
    """
    tier = Tier(min(step.tier + 1, Tier.PROCEDURAL))
    if tier is Tier.PROCEDURAL:
        return replace(step, tier=tier, leaves_at=None)
    leaves_at = max((step.fell_at or 0) + USES_TO_LEAVE[tier], step.uses + 1)
    return replace(step, tier=tier, leaves_at=leaves_at)
