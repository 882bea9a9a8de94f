"""`deixis`, which at its end prints the models in its memory and the hosts that it reached for."""

import gc
import json
import sys
from pathlib import Path

from deixis.cli.main import main


def audit(event, arguments):
    if event == "socket.getaddrinfo":
        hosts.add(str(arguments[0]))
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        hosts.add(arguments[1][0])


def whole_models():
    from transformers import PreTrainedModel

    from deixis.models.adapters import AdaptedEncoder

    models = [each for each in gc.get_objects() if issubclass(type(each), PreTrainedModel)]
    inner = {id(part) for model in models for part in model.modules() if part is not model}
    # A head has its own copy of the small encoder's layers, and shares its table of words.
    inner |= {id(each.model) for each in gc.get_objects() if issubclass(type(each), AdaptedEncoder)}
    whole = (model for model in models if id(model) not in inner)
    return sorted(f"{type(m).__name__} {Path(m.name_or_path).parts[-3:]}" for m in whole)


if __name__ == "__main__":
    hosts = set()
    sys.addaudithook(audit)
    main(sys.argv[1:], standalone_mode=False)
    print(json.dumps({"models": whole_models(), "hosts": sorted(hosts)}))
