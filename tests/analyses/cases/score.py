from tests.support import item_names, logistic_exam, write_bank, write_scores


def plain(folder):
    scores, a, b, _ = logistic_exam(150, 8)
    names = item_names(8, awkward=True)
    bank = write_bank(folder / "bank.csv", names, a=a, b=b)
    return [write_scores(folder / "new.csv", scores, names), "--bank", bank, "--estimator", "eap", "--plausible", "2"]
