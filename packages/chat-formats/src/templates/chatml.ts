/** The template for base models that have none. Tools and their calls go in Hermes tags. */
export const CHATML: string = String.raw`
{%- if tools %}
  {{- '<|im_start|>system\n<tools>\n' ~ tools | map('tojson') | join('\n') ~ '\n</tools><|im_end|>\n' }}
{%- endif %}
{%- for message in messages %}
  {{- '<|im_start|>' ~ message.role ~ '\n' ~ message.content }}
  {%- for call in message.tool_calls %}
    {{- '\n' if message.content or not loop.first }}
    {{- '<tool_call>\n' ~ call.function | tojson ~ '\n</tool_call>' }}
  {%- endfor %}
  {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
  {{- '<|im_start|>assistant\n' }}
{%- endif %}`;
