"""Model cards, and the packs that they make up: a pack is any folder of cards."""

import dataclasses
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from edge import faults
from edge.config import Config
from edge.errors import InputError
from edge.folders import shipped

BUNDLED = shipped("models")
PRETRAINED_CARDS = BUNDLED / "pretrained"

Share = Annotated[float, Meta(ge=0, le=1)]
Pixels = Annotated[int, Meta(ge=8, le=1024)]


class Download(Struct, frozen=True):
    url: str
    sha256: str


class Card(Struct, frozen=True, kw_only=True, tag_field="role", omit_defaults=True):
    format: Literal[1]
    name: str
    file: str
    sha256: str = ""
    licence: str
    training_data: str
    input: str
    decoding: str
    converter: str = ""
    downloads: tuple[Download, ...] = ()


class DetectorCard(Card, frozen=True, kw_only=True, tag="face-detector"):
    strides: tuple[Annotated[int, Meta(ge=1)], ...]
    input_multiple_px: Pixels
    largest_face_px: Pixels
    window_px: Pixels
    window_face_px: Pixels
    # The least score to keep a track, to start or recover one, to confirm one on two sightings,
    # and to confirm one at once.
    keep_score: Share
    start_score: Share
    confirm_score: Share
    sure_score: Share


class EmbedderCard(Card, frozen=True, kw_only=True, tag="face-embedder"):
    chip_px: Pixels
    standardise: bool
    # The checksum of other weights, such as these before rounding, whose embeddings these share.
    same_as: str = ""
    # The weight of the bundled embedder's answer beside its own. Only the bundled one's teacher,
    # whose embeddings it predicts, can have any.
    bundled_weight: Share = 0.0
    whitening: str = ""  # a .npy file: the mean embedding, then the rows of a square matrix
    cohort: str = ""  # a .npz file: faces at large
    quality: str = ""  # a .npz file: the predictor of a view's quality
    # Pairs of people enrolled and the potential that names one of them.
    thresholds: Annotated[tuple[tuple[Annotated[int, Meta(ge=1)], float], ...], Meta(min_length=1)]
    same_person_cosine: Share
    # The odds that a name is right: at the threshold, and the potential that multiplies them by e.
    threshold_confidence: Annotated[float, Meta(gt=0, lt=1)] = 0.9
    stranger_spread: Annotated[float, Meta(gt=0)]

    @property
    def aids(self) -> dict[str, str]:
        """The files beside the network, by key."""
        return {
            key: name for key in ("whitening", "cohort", "quality") if (name := getattr(self, key))
        }


class PersonCard(Card, frozen=True, kw_only=True, tag="person-detector"):
    strides: tuple[Annotated[int, Meta(ge=1)], ...]
    input_multiple_px: Pixels
    # The least score to keep a track, to start or recover one, and to confirm one at once.
    keep_score: Share
    start_score: Share
    sure_score: Share
    understudy: bool = False  # may the bundled detector take some of its sweeps?


class BodyCard(Card, frozen=True, kw_only=True, tag="body-embedder"):
    crop_px: tuple[Pixels, Pixels]  # width and height
    # Between crops from one camera: above the first they show the same clothes, and below the
    # second, other clothes.
    same_cosine: Share
    other_cosine: Share


@dataclass(frozen=True)
class Pack:
    folder: Path
    detector: DetectorCard
    embedder: EmbedderCard
    person_detector: PersonCard
    body_embedder: BodyCard

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.detector, self.embedder, self.person_detector, self.body_embedder

    def weights(self, card: Card) -> bytes:
        data = self.read(card.file)
        if sha256(data) != card.sha256:
            path = self.folder / card.file
            raise InputError(f"{path}: the checksum differs from its card's; install it again")
        return data

    @property
    def embedder_mark(self) -> str:
        """Equal on two nodes if their face templates can be compared."""
        card = self.embedder
        origin = f"{card.downloads or card.sha256}{card.bundled_weight}".encode()
        return sha256(origin + (self.read(card.whitening) if card.whitening else b""))[:8]

    def verified(self) -> "Pack":
        for card in self.cards:
            self.weights(card)
        return self

    def read(self, name: str) -> bytes:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder / name}: a card names this file, but it is missing")
        return (self.folder / name).read_bytes()


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def pulled_folder(state_dir: Path) -> Path:
    return state_dir / "models"


def choose_pack(choice: str | None, state_dir: Path) -> Pack:
    """The pack that `--models` names; by default the pulled one if there is one, else bundled."""
    if choice is None and pulled_folder(state_dir).exists():
        return _recalibrated(read_pack(pulled_folder(state_dir)))
    return read_pack(BUNDLED if choice in (None, "bundled") else Path(str(choice)).expanduser())


def _recalibrated(pulled: Pack) -> Pack:
    """The pulled weights under this version's cards, since a calibration fits one decision rule."""
    current = read_pack(PRETRAINED_CARDS)
    if pulled.person_detector.downloads == current.person_detector.downloads:
        card = replace(current.person_detector, sha256=pulled.person_detector.sha256)
        pulled = dataclasses.replace(pulled, person_detector=card)
    if pulled.embedder.downloads != current.embedder.downloads:
        return pulled
    files = {key: str(current.folder / name) for key, name in current.embedder.aids.items()}
    own = {"sha256": pulled.embedder.sha256, "same_as": pulled.embedder.same_as}
    embedder = replace(current.embedder, **own, **files)
    return dataclasses.replace(pulled, embedder=embedder)


def read_pack(folder: Path) -> Pack:
    """The bundled models for bodies stand in where the folder has none."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such model folder")
    cards = [_read_card(path) for path in sorted(folder.glob("[!.]*.toml"))]
    for kind in (PersonCard, BodyCard):
        if not any(isinstance(card, kind) for card in cards):
            spare = _read_card(BUNDLED / f"{kind.__struct_config__.tag}.toml")
            cards.append(replace(spare, file=str(BUNDLED / spare.file)))
    return Pack(
        folder,
        _only(DetectorCard, cards, folder),
        _only(EmbedderCard, cards, folder),
        _only(PersonCard, cards, folder),
        _only(BodyCard, cards, folder),
    )


def _read_card(path: Path) -> Card:
    try:
        kinds = DetectorCard | EmbedderCard | PersonCard | BodyCard
        card: Card = msgspec.toml.decode(path.read_bytes(), type=kinds)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path}: not a model card: {error}") from error
    return card


_C = TypeVar("_C", bound=Card)


def _only(kind: type[_C], cards: list[Card], folder: Path) -> _C:
    found = [card for card in cards if isinstance(card, kind)]
    if len(found) != 1:
        raise InputError(
            f"{folder}: a pack needs one {kind.__struct_config__.tag} card, and this has "
            f"{len(found)} (the makers' files go through `edgeid models pull --from`)"
        )
    return found[0]


def usable_pack(config: Config, live: bool) -> Pack:
    """A camera goes on with the bundled pack if the pulled one is damaged."""
    if live and config.models is None:
        with faults.borne("models", "using the bundled pack until `edgeid models pull`"):
            return choose_pack(None, config.state_path).verified()
        return read_pack(BUNDLED)
    return choose_pack(config.models, config.state_path)
