"""Run by the installed Python: carries out every import in the package, including those inside functions."""

import ast
import sys
from pathlib import Path

import irtstudio

statements, problems = set(), []
for path in Path(irtstudio.__file__).parent.rglob("*.py"):
    nodes = ast.walk(ast.parse(path.read_bytes()))
    statements |= {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
for statement in sorted(statements):
    try:
        exec(statement, {})
    except ImportError as error:
        problems.append(f"{statement}: {error}")
sys.exit("\n".join(problems) or 0)
