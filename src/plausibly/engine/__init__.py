"""Compiles a base to a flat plan, and runs the plan on blocks of cases. It never asks which method it runs."""

from plausibly.engine.plan import Evaluation, Plan

__all__ = ["Evaluation", "Plan"]
