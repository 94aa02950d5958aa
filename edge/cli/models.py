"""`edgeid models pull` and `edgeid models list`."""

from argparse import Namespace

from edge.config import Config
from edge.nets.cards import BUNDLED, PRETRAINED_CARDS, choose_pack, pulled_folder, read_pack
from edge.recognize.gallery import Gallery


def pull(arguments: Namespace, config: Config) -> None:
    from edge.nets import pull
    from edge.recognize.embedder import Embedder
    from edge.recognize.remembered import load_vectors

    pack = pull.pull(read_pack(PRETRAINED_CARDS), config.state_path, arguments.origin)
    names = ", ".join(card.name for card in pack.cards if card.downloads)
    print(f"Installed {names} in {pack.folder}.")
    load_vectors(Gallery(config.state_path), Embedder(pack), cache=True)
    print("They are the default from the next start or reload of `edgeid run`.")


def list_packs(arguments: Namespace, config: Config) -> None:
    in_use = choose_pack(config.models, config.state_path).folder
    pulled = pulled_folder(config.state_path)
    for folder, title in ({in_use: "own", BUNDLED: "bundled", pulled: "pretrained"}).items():
        if not folder.exists():
            print(f"{title}: not installed; `edgeid models pull` installs it")
            continue
        pack = read_pack(folder)
        print(f"{title}{' (in use)' * (folder == in_use)}: {folder}")
        for card in pack.cards:
            print(f"  {card.name}: {card.licence}")
