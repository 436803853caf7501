"""What a session is told: notices, its inbox, and the budget that they must fit."""
