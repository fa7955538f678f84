"""The networks of the recipes, their training loop, and the genetic selection of features."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from scribe_cli.errors import UsageError
from scribe_cli.networks import classifying
from scribe_cli.networks.devices import choose_device
from scribe_cli.networks.schedule import Schedule
from scribe_cli.networks.training import train
from scribe_cli.scoring.genetic import select_features
from scribe_cli.scoring.recipes import load_recipe

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
NETWORKS = ["char-cnn", "mwinet-8", "mwinet-12", "hog-cnn", "netvlad"]
LEARNT = 16  # tiles that a network is trained on
UNSEEN = 8  # tiles that follow them


def settings_of(name, **changes):
    """A recipe's classifier. That of `netvlad` gets the smallest backbone, with nothing to download, and `changes`."""
    settings = load_recipe(name).classifier
    if name == "netvlad":
        return replace(settings, **{"backbone": "mobilenetv3", "training": "scratch"} | changes)
    return settings


def stripes(count, side):
    """Two hands that any network can tell apart: one writes uprights and the other bars."""
    rng = np.random.default_rng(0)
    hand = np.arange(count) % 2
    tiles = np.broadcast_to((rng.random((count, 1, side)) < 0.3) * np.uint8(200), (count, side, side))
    return np.where(hand[:, None, None], tiles, tiles.transpose(0, 2, 1)), hand


def trained(name, device, epochs):
    """A function that gives a trained network's probabilities for some tiles on any device, and each tile's hand."""
    settings = settings_of(name)
    tiles, hand = stripes(LEARNT + UNSEEN, 224 if name == "netvlad" else 32)
    letter_classes = np.zeros(len(hand), int)
    weights, _ = classifying.fit(
        lambda: settings.build(2, 1, True),
        tiles[:LEARNT],
        hand[:LEARNT],
        letter_classes[:LEARNT],
        held_out=np.zeros(LEARNT, bool),
        schedule=Schedule(epochs=epochs, batch=8, learning_rate=1e-3),
        seed=0,
        device=device,
        checkpoint=None,
        say=lambda _: None,
    )

    def probabilities_on(device):
        model = classifying.restore(lambda: settings.build(2, 1, False), weights, device)
        log_probabilities, _ = classifying.predict(model, tiles, letter_classes)
        return np.exp(log_probabilities)

    return probabilities_on, hand


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_learns_and_generalises(name):
    probabilities_on, hand = trained(name, "cpu", 25)
    assert (probabilities_on("cpu").argmax(1) == hand)[LEARNT:].mean() > 0.85


@needs_gpu
@pytest.mark.parametrize("name", NETWORKS)
def test_gpu_and_cpu_agree(name):
    probabilities_on, _ = trained(name, "cuda", 6)
    assert np.abs(probabilities_on("cuda") - probabilities_on("cpu")).max() < 0.01


@pytest.mark.parametrize(("depth", "convolutions"), [(8, 4_682_304), (12, 7_815_744)])
def test_mwinet_has_the_published_layers(depth, convolutions):
    model = load_recipe(f"mwinet-{depth}").classifier.build(125, 1, True).eval()
    layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Conv2d)]
    assert (len(layers), sum(layer.weight.numel() for layer in layers)) == (depth, convolutions)
    with torch.no_grad():
        assert model.blocks(torch.zeros(1, 1, 128, 256)).shape == (1, 512, 8, 16)


@pytest.mark.parametrize(
    ("backbone", "channels"), [("resnet50", 2048), ("densenet201", 1920), ("xception", 2048), ("mobilenetv3", 960)]
)
@pytest.mark.parametrize("attention", [True, False])
def test_netvlad_has_the_published_shapes(backbone, channels, attention):
    model = settings_of("netvlad", backbone=backbone, attention=attention).build(71, 1, True).eval()
    with torch.no_grad():
        assert model.backbone.forward_features(torch.zeros(1, 3, 224, 224)).shape == (1, channels, 7, 7)
        embedding = model(torch.rand(1, 1, 224, 224))
    assert model.centres.shape == (64, 192)
    assert model.dense[0].in_features == 12288
    assert embedding.shape == (1, 512)
    assert float(embedding.norm()) == pytest.approx(1, abs=1e-4)


def test_netvlad_training_modes_free_the_right_layers():
    def learning(mode):
        backbone = settings_of("netvlad", training=mode, layers=3).build(2, 1, False).backbone
        return [layer.weight.requires_grad for layer in backbone.modules() if isinstance(layer, torch.nn.Conv2d)]

    assert not any(learning("frozen"))
    assert all(learning("full"))
    assert learning("last")[-4:] == [False, True, True, True]


def test_a_folded_line_keeps_its_tail():
    line = np.zeros((64, 1500), np.uint8)
    line[20:40, -10:] = line[20:40, :10] = 200
    tiles = settings_of("netvlad").tiles(line)
    assert [tile.shape for tile in tiles] == [(224, 224)] * 3
    assert sum(int(tile.sum()) for tile in tiles) == line.sum()


def linear_problem():
    """A linear model, and its loss in copying the first of three inputs on 40 samples."""
    torch.manual_seed(0)
    model = torch.nn.Linear(3, 1)
    x = torch.randn(40, 3)
    return model, lambda batch: (model(x[batch]).float() - x[batch, :1]).square().mean()


def test_interrupted_training_resumes_to_the_same_weights(tmp_path):
    schedule = Schedule(epochs=6, batch=8)
    checkpoint = tmp_path / "checkpoint.pt"
    whole, loss = linear_problem()
    train(whole, loss, 40, schedule)

    def interrupt(history):
        if history.epochs == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(*linear_problem(), 40, schedule, checkpoint=checkpoint, report=interrupt)
    epochs = []
    resumed, loss = linear_problem()
    train(resumed, loss, 40, schedule, checkpoint=checkpoint, report=lambda history: epochs.append(history.epochs))
    assert epochs == [4, 5, 6]
    assert torch.equal(resumed.weight, whole.weight)
    assert not checkpoint.exists()


def test_running_out_of_memory_halves_the_batch():
    model, loss = linear_problem()

    def hungry(batch):
        if len(batch) > 8:
            raise torch.OutOfMemoryError
        return loss(batch)

    assert train(model, hungry, 40, Schedule(epochs=1, batch=32)).batch == 8


def test_training_stops_early_and_keeps_the_best_epoch():
    model, loss = linear_problem()
    scores = iter([0.5, 0.9, 0.6, 0.6, 1.0])
    weights_by_epoch = []
    history = train(
        model,
        loss,
        40,
        Schedule(epochs=9, patience=2),
        held_out=lambda: next(scores),
        report=lambda _: weights_by_epoch.append(model.weight.clone()),
    )
    assert history.epochs == 4
    assert torch.equal(model.weight, weights_by_epoch[1])


@pytest.mark.skipif(torch.backends.mps.is_available(), reason="this computer has the device")
def test_an_absent_device_is_an_error():
    with pytest.raises(UsageError, match="no mps device"):
        choose_device("mps")


def test_genetic_selection_keeps_what_tells_and_drops_what_misleads():
    rng = np.random.default_rng(0)
    hand = np.arange(200) % 2
    held_out = np.arange(200) >= 100
    rows = rng.normal(size=(200, 30))
    rows[:, :4] += hand[:, None]
    rows[:, 4:8] += np.where(held_out, -1.0, 1.0)[:, None] * hand[:, None]
    chosen = select_features(rows.astype(np.float32), hand, held_out, 40, 0)
    assert chosen[:4].all()
    assert not chosen[4:8].any()
