#!/usr/bin/env bash
# Prepare the sets that recipes/handwritten.toml trains on, in work/sets.
# DATA holds formulas/ and handwriting/, as described in docs/model-card.md.
set -euo pipefail
data=${1:?usage: recipes/prepare-handwritten.sh DATA}

mkdir -p work
tar -xf "$data/handwriting/crohme.tar.xz" -C work
for year in 2014 2016; do
  sed 's/\t/.inkml\t/' "work/crohme/$year.txt" > "work/crohme/$year/labels.tsv"
  sed 's/\t/.png\t/' "work/crohme/$year.txt" > "work/crohme/$year-images/labels.tsv"
done

mathsight prepare work/crohme/train --output work/sets/crohme
mathsight prepare "$data"/formulas/{hep-th,wikipedia,school,textbooks,arxiv-2018}.jsonl.xz \
  --hand work/crohme/train --hand "$data/handwriting/detexify.jsonl.xz" \
  --exclude work/crohme/2014/labels.tsv --exclude work/crohme/2016/labels.tsv \
  --exclude work/crohme/validate --output work/sets/composed
