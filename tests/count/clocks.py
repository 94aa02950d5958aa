from datetime import datetime


def local(text):
    return datetime.fromisoformat(text).timestamp()
