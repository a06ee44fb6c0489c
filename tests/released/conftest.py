from tests.support.watched import dog, real_dog, telegram  # noqa: F401
