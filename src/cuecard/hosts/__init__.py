"""Adapters, one for each agent framework. Each needs the extra of its name.

What is public in one is its `__all__`. The rest, and `adapter.py`, may change.
"""
