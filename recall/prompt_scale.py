"""How one model's vector of a prompt is read: against notes, and against mere conversation."""

from dataclasses import dataclass

import numpy as np

from recall.conversation import EXAMPLES
from recall.encoder import Encoder, Vectors
from recall.scale import SAMPLES, Scale

_COMMON_SHARE = 0.6
_NEAREST_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class PromptScale:
    common: Vectors
    """Part of what all prompts share. Some notes are near to that, and so to any prompt."""
    notes: Scale
    """For the product of a passage's vector and a `distinctive` one."""
    examples: Vectors
    plain: Scale

    @classmethod
    def of(cls, encoder: Encoder) -> "PromptScale":
        questions = encoder.encode_queries([question for question, _ in SAMPLES])
        passages = encoder.encode_passages([passage for _, passage in SAMPLES])
        examples = encoder.encode_queries(EXAMPLES)
        common = _COMMON_SHARE * (questions.mean(axis=0) + examples.mean(axis=0)) / 2
        notes = Scale.between(questions - common, passages)
        return cls(common, notes, examples, Scale.between(questions, passages))

    def distinctive(self, prompt: Vectors) -> Vectors:
        return prompt - self.common

    def conversation(self, prompt: Vectors) -> float:
        """Return how close the prompt is to prompts about the conversation itself."""
        nearest = np.sort(self.examples @ prompt)[-_NEAREST_EXAMPLES:]
        return float(self.plain.closeness(nearest).mean())
