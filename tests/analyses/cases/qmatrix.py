from tests.skills import draft, write_exam, write_q


def partly_known(folder):
    return [write_exam(folder, 400), "--q", write_q(folder / "q.csv", **draft()), "--lock", "q1"]
