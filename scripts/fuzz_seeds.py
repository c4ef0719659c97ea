"""Writes a first corpus for each fuzz target: a few small tests of every operator."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

RECIPES: dict[str, dict[str, object]] = {
    "PSEUDO_RANDOM": {"pseudo_random_info": {"rng_seed": 1, "range": ["-2", "9"], "round": True}},
    "DOT_PRODUCT": {"dot_product_info": {"s": 3, "ks": 8, "out_type": "FP32", "kernel": [2, 2]}},
    "FULL_RANGE": {"full_range_info": {"start_val": 5}},
    "FIXED_DATA": {"fixed_data_info": {"data": [1, 2]}},
    "SPECIAL": {"special_info": {"start_idx": 1, "special_test_set": "DEFAULT", "rng_seed": 2}},
}


def with_recipes(descriptor: str, number: int) -> str:
    test = json.loads(descriptor)
    generator = list(RECIPES)[number % len(RECIPES)]
    op = ["CONV2D", "MATMUL", "SCATTER", "FFT2D", "REDUCE_SUM", "AVG_POOL2D", "POW"][number % 7]
    dtype = ["FP32", "INT8", "BF16", "INT32"][number % 4]
    recipe = {"generator": generator, "data_type": dtype, "shape": [1, 2, 2, 32], "op": op}
    tensors = {
        name: {**recipe, **RECIPES[generator], "input_pos": position}
        for position, name in enumerate(test["ifm_name"])
    }
    test.setdefault("meta", {})["data_gen"] = {"tensors": tensors}
    return json.dumps(test)


def main(assay: str, corpus: Path) -> None:
    for target in "tosa", "json", "mlir", "arrays", "descriptor":
        (corpus / target).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch, "suite")
        subprocess.check_output([assay, "generate", "-o", suite, "--tosa-version", "1.1"])
        tests = []
        for group in sorted(suite.glob("*/*")):
            small = [t for t in sorted(group.rglob("*.tosa")) if t.stat().st_size < 2500]
            tests += small[:: len(small) // 5 + 1]
        for number, graph in enumerate(tests):
            for target in "tosa", "json", "mlir":
                seed = corpus / target / f"{number}.{target}"
                subprocess.run([assay, "convert", graph, seed], capture_output=True)
            descriptor = graph.with_name("desc.json").read_text()
            (corpus / "descriptor" / str(number)).write_text(with_recipes(descriptor, number))

    for dtype in "?", "i1", "u1", ">i2", "u2", "i4", "i8", "f2", ">f4", "f8":
        array = np.arange(12).reshape(3, 4).astype(dtype)
        stem = corpus / "arrays" / array.dtype.name
        np.save(stem, array.T)
        np.savez(stem, x=array, y=array[0, 0])
        np.savez_compressed(f"{stem}-deflated", array)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
