def anchored(folder):
    design = ["--model", "rasch", "--items", "6", "--design", "anchored", "--anchors", "1,3"]
    return [*design, "--sizes", "100,200", "--estimators", "mml,cml", "--replications", "3", "--keep-sample"]
