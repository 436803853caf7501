"""The verifier's entry point, which running sidecars start by this name."""
