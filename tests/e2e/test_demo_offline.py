from mesh.demo import props
from mesh.demo.narrator import Narrator
from mesh.demo.stage import write
from mesh.demo.story import Story


def test_the_demo_goes_on_by_words_when_the_model_cannot_be_loaded(stage, api):
    stage.home.config.write_text(f'[recall]\nmodel = "{stage.root}/no-model"\n')
    for name, text in props.NOTES.items():
        write(api.memory / name, text)
    told = []

    Story(stage, Narrator(*[told.append] * 4)).recall(api)

    assert "postgres_pool.md" in "\n".join(told)
    assert "words" in "\n".join(told)
