"""Scripts that try to break a real service. docs/proofs.md describes them."""
