"""bfloat16 at a usable speed on a CPU that lacks its instructions."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

PRODUCTS = ("linear", "mm", "matmul", "conv", "attention")


class WideProducts(TorchDispatchMode):
    """Computes as the instructions do: from bfloat16, summed in float32, rounded to bfloat16."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        narrow = any(getattr(each, "dtype", None) == torch.bfloat16 for each in tree_leaves(args))
        if not (narrow and any(name in operation.__name__ for name in PRODUCTS)):
            return operation(*args, **kwargs)
        args, kwargs = cast((args, kwargs), torch.bfloat16, torch.float32)
        return cast(operation(*args, **kwargs), torch.float32, torch.bfloat16)


def cast(values, old, new):
    return tree_map_only(torch.Tensor, lambda t: t.to(new) if t.dtype == old else t, values)
