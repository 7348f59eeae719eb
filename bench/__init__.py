"""Benchmarks of the release binary. `scripts/bench` runs them."""
