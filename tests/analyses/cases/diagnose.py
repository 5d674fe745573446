from tests.skills import NAMES, skills_exam, write_exam, write_q
from tests.support import write_scores


def groups(folder):
    exam = write_exam(folder, 300, school=["north", "R&D"] * 150)
    return [exam, "--q", write_q(folder / "q.csv"), "--group", "school", "--profile", "p0007"]


def dino_with_gaps(folder):
    scores = skills_exam(300, rule="dino", missing=0.1)[0]
    exam = write_scores(folder / "exam.csv", scores, NAMES, w=[0.5, 1, 1.5] * 100)
    return [exam, "--q", write_q(folder / "q.csv"), "--model", "dino", "--weight", "w", "--blank", "not-given"]
