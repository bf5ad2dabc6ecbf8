"""Logistic regression in R."""

from engine.outcomes.glm_script import glm_fits

PART = glm_fits
