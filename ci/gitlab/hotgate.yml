# Copy into the project and `include` it. It expects hotgate's source in $HOTGATE_SOURCE, unless
# the image has hotgate. To shard, give hotgate-check `parallel: N`.
.hotgate:
  image: debian:stable
  variables:
    HOTGATE_SOURCE: tools/hotgate
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - command -v git || { apt-get update && apt-get install -y git; }
    - command -v hotgate || { "$HOTGATE_SOURCE/ci/install-deps.sh" build && make -C "$HOTGATE_SOURCE" -j"$(nproc)" install; }

hotgate-check:
  extends: .hotgate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - mkdir -p hotgate-shards
    - >-
      hotgate check --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      ${CI_NODE_INDEX:+--shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"}
      --report "hotgate-shards/${CI_NODE_INDEX:-1}.json"
  artifacts:
    when: always
    paths: [hotgate-shards/]

hotgate-verdict:
  extends: .hotgate
  needs: [hotgate-check]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  script:
    - hotgate report hotgate-shards/*.json --report hotgate.html --report hotgate.xml
  artifacts:
    when: always
    expose_as: hotgate report
    paths: [hotgate.html]
    reports:
      junit: hotgate.xml

# Run by hand. Its artifact holds baselines/, to be committed.
hotgate-record:
  extends: .hotgate
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true
  script:
    - hotgate update
  artifacts:
    paths: [baselines/]
