PRAISE, BLAME = {"good", "great", "lovely", "clever"}, {"dull", "awful", "weak", "silly"}


def model(texts):
    return [[0.5, sum((word in PRAISE) - (word in BLAME) for word in text.split())] for text in texts]


def other(texts):
    return model(texts)
