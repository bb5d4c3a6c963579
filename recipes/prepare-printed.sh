#!/usr/bin/env bash
# Prepare the sets that recipes/printed.toml trains on, in work/sets.
# DATA holds formulas/ and im2latex/, as described in docs/model-card.md.
set -euo pipefail
data=${1:?usage: recipes/prepare-printed.sh DATA}
lists=$data/formulas

mkdir -p work/validation
for archive in "$data"/im2latex/{test,validate}.tar.gz "$lists"/arxiv-sources.tar.xz; do
  tar -xf "$archive" -C work
done
# The first 2,000 validation formulas choose models and thresholds; the rest are trained on.
head -n 2000 work/validate/labels.tsv > work/validation/labels.tsv
tail -n +2001 work/validate/labels.tsv > work/validate-rest.tsv
cut -f1 work/validation/labels.tsv | while read -r name; do cp "work/validate/$name" work/validation; done

prepare() {
  mathsight prepare --exclude work/test/labels.tsv --exclude work/validation/labels.tsv \
    --output "work/sets/$1" "${@:2}"
}
others=cm12:6,cm11:6,cm10:10,cm-scaled:14,times:4,newtx:5,txfonts:2,palatino:4,pxfonts:1,stix:5
others+=,libertine:3,fourier:3,euler:2,sans:3,helvetica:1,arev:1
inline=cm10:12,cm11:4,cm12:4,cm-scaled:20,times:4,newtx:5,palatino:4,stix:6,libertine:4,fourier:4
inline+=,euler:3,sans:4,helvetica:2,arev:2

prepare hep-th "$lists/hep-th.jsonl.xz" work/validate-rest.tsv --faces im2latex --seed 1
prepare physics "$lists/hep-th.jsonl.xz" work/validate-rest.tsv --faces im2latex --variants 2
prepare arxiv work/arxiv --faces "im2latex:30,$others" --variants 0.25
prepare arrays "$lists"/{hep-th-arrays,hep-th}.jsonl.xz --variants 1 \
  --faces im2latex:70,cm12:6,cm10:6,cm-scaled:8,newtx:4,palatino:3,stix:3
prepare lists "$lists"/{arxiv-2018,wikipedia,textbooks,school}.jsonl.xz --variants 0.25 \
  --faces "im2latex:8,$others"
prepare inline "$lists"/{wikipedia,arxiv-2018,textbooks}.jsonl.xz --inline --faces "$inline"
prepare grids "$lists/arxiv-2018.jsonl.xz" --grids 0.8 \
  --faces im2latex:2,cm12:1,cm10:4,cm-scaled:4,newtx:1,palatino:1,stix:1
for face in cm12 cm-scaled newtx; do
  mathsight prepare "$(dirname "$0")/symbols.txt" --faces $face --variants 3 --output work/sets/symbols-$face
done
