"""What a dialog is told: notices, and the briefing that carries them."""
