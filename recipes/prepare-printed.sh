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
    --exclude "$(dirname "$0")/../benchmarks/everyday.txt" --output "work/sets/$1" "${@:2}"
}
modern=cm12:5,cm11:5,cm10:10,cm-scaled:16,lmodern:2,mlmodern:1,times:3,newtx:4,txfonts:1,palatino:3
modern+=,pxfonts:1,newpx:2,stix:4,stix1:2,libertine:2,libertinus:2,fourier:3,schoolbook:2,euler:2
modern+=,garamond:2,noto:2,antykwa:1,dejavu:2,pt-serif:1,bookman:1,sans:2,helvetica:1,arev:1
modern+=,cmbright:1,noto-sans:1,fira:1,iwona:1,carlito:1,artemisia:1,baskerville:2,erewhon:1
modern+=,cochineal:1,mnsymbol:1,fdsymbol:1,kurier:1,roboto:1,lato:1,caladea:1
here=$(dirname "$0")
python3 "$here/chemistry.py" > work/chemistry.txt

prepare hep-th "$lists/hep-th.jsonl.xz" work/validate-rest.tsv --faces im2latex --seed 1
prepare physics "$lists/hep-th.jsonl.xz" work/validate-rest.tsv --variants 3 --faces im2latex
prepare arrays "$lists"/{hep-th-arrays,hep-th}.jsonl.xz --variants 1.5 --seed 2 --faces "im2latex:450,$modern"
prepare arxiv work/arxiv --faces "im2latex:35,$modern"
prepare lists "$lists"/{arxiv-2018,wikipedia,textbooks,school}.jsonl.xz work/chemistry.txt \
  --variants 0.5 --faces "$modern"
prepare inline "$lists"/{wikipedia,textbooks}.jsonl.xz --inline --faces "$modern"
prepare grids "$lists/arxiv-2018.jsonl.xz" --grids 2 --seed 2 --faces "im2latex:20,$modern"
prepare euler "$lists"/arxiv-2018.jsonl.xz --faces euler-palatino:3,euler:1
prepare symbols "$here/symbols.txt" --faces "$modern" --variants 2 --copies 30
