from tests.support import item_names, logistic_exam, write_bank, write_scores


def answers_alone(folder):
    return [write_scores(folder / "exam.csv", logistic_exam(200, 10)[0], item_names(10, awkward=True))]


def from_a_bank(folder):
    (scores, a, b, _), names = logistic_exam(200, 10), item_names(10, awkward=True)
    scores[::9, 3] = -1
    files = [write_scores(folder / "exam.csv", scores, names), "--bank", write_bank(folder / "b.csv", names, a=a, b=b)]
    scale = ["--scale", "points", "--scale-points", "age<18=50,10=100", "--scale-floor", "0", "--scale-step", "0.5"]
    return [*files, *scale, "--cuts", "age<18=5,007=8", "--blank", "not-given", "--score-by", "pattern"]
