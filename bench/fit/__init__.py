"""Fits the weights of recall's ranker."""
