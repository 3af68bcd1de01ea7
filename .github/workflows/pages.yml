# Publishes the workbench of each release. To turn this on, set the repository's variable
# PUBLISH_PAGES to true, and its Pages source to GitHub Actions.
name: pages

# GitHub Pages refuses a deployment from a tag. A workflow that follows another runs on the default branch.
on:
  workflow_run:
    workflows: [release]
    types: [completed]

jobs:
  pages:
    if: >-
      vars.PUBLISH_PAGES == 'true' && github.event.workflow_run.conclusion == 'success'
      && github.event.workflow_run.head_repository.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      actions: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: workbench
          path: site
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: cp site/augury.html site/index.html
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
