import weakref

from vidence.models import loading


class Model:
    def __init__(self):
        self.itself = self  # a circle, as a runner and its tiles make


def test_an_idle_model_is_let_go_and_loaded_again_when_next_used():
    loaded = loading.Loaded(Model)
    first = weakref.ref(loaded())
    loading.let_go_of_idle()
    assert loaded() is first()
    loading.let_go_of_idle(seconds=0)
    assert first() is None and isinstance(loaded(), Model)


def test_whoever_is_using_a_model_keeps_it():
    loaded = loading.Loaded(Model)
    held = loaded()
    assert loaded.let_go_if_idle(0) and held.itself is held and loaded() is not held
