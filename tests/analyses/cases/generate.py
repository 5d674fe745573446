def graded(folder):
    return ["--model", "grm", "--items", "12", "--content", "age<18=1,007=2"]
