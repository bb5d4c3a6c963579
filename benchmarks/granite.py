"""Write granite-docling-258M's answers to a sample of a folder, for `mathsight evaluate`.

    python benchmarks/granite.py FOLDER SAMPLE --every 25
    mathsight evaluate SAMPLE --predictions SAMPLE/granite.tsv

Needs `transformers`, which downloads the model.
"""

import argparse
import re
import shutil
import time
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from mathsight.labels import LABELS_FILE, read_labels

MODEL = "ibm-granite/granite-docling-258M"
REQUEST = [{"type": "image"}, {"type": "text", "text": "Convert formula to LaTeX."}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--every", type=int, default=25)
    options = parser.parse_args()
    torch.set_num_threads(1)
    processor = AutoProcessor.from_pretrained(MODEL)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.bfloat16)
    chat = [{"role": "user", "content": REQUEST}]
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    options.sample.mkdir(parents=True, exist_ok=True)
    for name, label in list(read_labels(options.folder).items())[:: options.every]:
        start = time.process_time()
        image = Image.open(shutil.copy(options.folder / name, options.sample)).convert("RGB")
        inputs = processor(text=prompt, images=[image], return_tensors="pt")
        made = model.generate(**inputs, max_new_tokens=400, do_sample=False, use_cache=True)
        text = processor.decode(made[0, inputs.input_ids.shape[1] :])
        answer = " ".join(re.sub(r"</?formula>|<loc_\d+>|<\|end_of_text\|>", "", text).split())
        for file, formula in ((LABELS_FILE, label), ("granite.tsv", answer)):
            with (options.sample / file).open("a", encoding="utf-8") as rows:
                print(name, formula, sep="\t", file=rows)
        print(f"{name}: {time.process_time() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
