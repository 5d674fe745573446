"""Test assembly as an integer program."""

from irtstudio.psychometrics.assembly.program import Blueprint, Forms, Requirement, assemble, find_conflict
from irtstudio.psychometrics.assembly.solver import Solver

__all__ = ["Blueprint", "Forms", "Requirement", "Solver", "assemble", "find_conflict"]
