# Runs all checks, and publishes dist/site if they pass.
# In the repository's settings, set Pages > Source to "GitHub Actions".
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    permissions:
      contents: read
      pages: read
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /opt/micromamba/micromamba
      - uses: actions/cache@v4
        with:
          path: ~/.cache/polyplay
          key: polyplay-${{ hashFiles('environment.yml', 'scripts/isl.ts', 'scripts/llvm*.ts') }}
      # The tests run on the site that they build, and that is published.
      - run: .ci/run
        env:
          MAMBA_EXE: /opt/micromamba/micromamba
      - id: pages
        uses: actions/configure-pages@v5
      - run: node --import tsx scripts/keep-published.ts "$SITE"
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist/site

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
