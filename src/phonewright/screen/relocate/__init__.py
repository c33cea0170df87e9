"""Finds a remembered element on a screen that has changed, or declines to."""

from phonewright.screen.relocate.icons import Look
from phonewright.screen.relocate.locate import is_displaced, relocate, rules_out
from phonewright.screen.relocate.screens import is_other_screen, is_same_screen, reports_a_new_failure, says_failure
