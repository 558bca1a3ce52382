# yaml-language-server: $schema=../packages/pipeline/recipe.schema.json
# tokenprep prepare examples/recipe.yaml
tokenizer: tokenizer # a folder beside this file, or a name such as Qwen/Qwen3-8B
max-length: 512
datasets:
  - { path: chat.jsonl, weight: 2 }
  - { path: instructions.csv }
dedupe: near
decontaminate: [quiz.jsonl]
validation: 3
shuffle: true
pack: true
output: ../out/mix
