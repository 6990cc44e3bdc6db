import pytest

from cutline.encoders.clip import Clip
from cutline.errors import CutlineError
from tests.encoders.tiny_clip import expected_vectors, noise, save_tiny_clip, torch


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("torch_file", [False, True])
def test_both_towers_equal_transformers_on_a_tiny_model(tmp_path, torch_file):
    model = save_tiny_clip(tmp_path)
    if torch_file:
        (tmp_path / "model.safetensors").unlink()
        # OpenAI's files hold transposed views, and the position numbers.
        views = {name: tensor.t().contiguous().t() for name, tensor in model.state_dict().items() if tensor.ndim == 2}
        torch.save(model.state_dict() | views | {"position_ids": torch.arange(8)[1:]}, tmp_path / "pytorch_model.bin")
    clip = Clip(str(tmp_path))
    for photo, text in [(noise(91, 50), "a red bus"), (noise(20, 67), "blue dog " * 9)]:
        photo_vector, text_vector = expected_vectors(model, photo, text)
        assert clip.embed_images([photo])[0] == pytest.approx(photo_vector, abs=1e-4)
        assert clip.embed_texts([text])[0] == pytest.approx(text_vector, abs=1e-4)


def test_a_torch_file_may_hold_nothing_but_tensors(tmp_path):
    save_tiny_clip(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save({"weight": print}, tmp_path / "pytorch_model.bin")
    with pytest.raises(CutlineError, match="print, which is no plain tensor"):
        Clip(str(tmp_path))
