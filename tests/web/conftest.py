from tests.support.watched import dog, real_dog  # noqa: F401
