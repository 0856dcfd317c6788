# Each provider's bodies and stream events. docs/plugins.md explains the keys. A path that is not here is content.
openai-chat:
  when: [{choices: list}]
  protocol:
    id: [id, object, model, system_fingerprint, service_tier, provider, request_id, obfuscation, p, x_groq.id,
      'choices[].{finish_reason,native_finish_reason}', 'choices[].{message,delta}.{role,audio.id,function_call.name}',
      'choices[].{message,delta}.tool_calls[].{id,type,function.name,custom.name}',
      'choices[].{message,delta}.reasoning_details[].{id,type,format}',
      'choices[].{message,delta}.{,provider_specific_fields.}thinking_blocks[].type']
    number: [created, 'choices[].index', 'choices[].delta.tool_calls[].index',
      'choices[].logprobs.{content,refusal}[].{logprob,top_logprobs[].logprob}']
    integer: ['{choices[],x_groq}.seed']
    counts: [usage, usage_breakdown, x_groq.usage, moderation, prompt_filter_results, 'choices[].content_filter_results']
    blob: ['choices[].{message,delta}.{thought_signature,reasoning_details[].signature,reasoning_details[].data}',
      'choices[].{message,delta}.{extra_content,tool_calls[].extra_content}.google.thought_signature',
      'choices[].{message,delta}.content[].signature',
      'choices[].{message,delta}.{,provider_specific_fields.}thinking_blocks[].{signature,data}',
      'choices[].{message,delta}.{,tool_calls[].}provider_specific_fields.{thought_signature,thought_signatures[]}']
    vector: ['choices[].logprobs.{content,refusal}[].{bytes,top_logprobs[].bytes}']
  media: ['choices[].{message,delta}.audio.data']
  arguments: ['choices[].message.{tool_calls[].function.arguments,tool_calls[].custom.input,function_call.arguments}']
  spelt: ['choices[].logprobs.{content,refusal,tokens}']
  copies:
    - {path: 'choices[].{logprobs,token_ids}', of: 'choices[]'}
    - {path: 'choices[].{message,delta}.audio.data', of: 'choices[]', becomes: ''}
  signed:
    - {path: 'choices[].message.reasoning_details[].text', by: signature}
    - {path: 'choices[].message.{,provider_specific_fields.}thinking_blocks[].thinking', by: signature}
  offsets:
    - {path: 'choices[].{message,delta}.annotations[].url_citation', start: start_index, end: end_index,
       text: 'choices[].message.content'}
  reply: {choices: [{index: 0, message: {role: assistant, content: $text}, finish_reason: stop}]}
  stream:
    interleaves: true
    whole: [{object: 'chat\.completion'}]
    may_be_whole: {when: [{object: text_completion}], id: id}
    deltas:
      - {path: 'choices[].{delta.content,delta.content[].text,text}', whole: 'choices[].message.content', answer: true}
      - {path: 'choices[].delta.refusal', whole: 'choices[].message.refusal'}
      - {path: 'choices[].delta.reasoning', whole: 'choices[].message.reasoning'}
      - {path: 'choices[].delta.reasoning_content', whole: 'choices[].message.reasoning_content'}
      - {path: 'choices[].delta.content[].thinking[].text', whole: 'choices[].message.content[].thinking[].text'}
      - {path: 'choices[].delta.reasoning_details[].text', whole: 'choices[].message.reasoning_details[].text', held: true}
      - {path: 'choices[].delta.reasoning_details[].summary', whole: 'choices[].message.reasoning_details[].summary'}
      - {path: 'choices[].delta.thinking_blocks[].thinking', whole: 'choices[].message.thinking_blocks[].thinking', held: true}
      - {path: 'choices[].delta.provider_specific_fields.thinking_blocks[].thinking', held: true,
         whole: 'choices[].message.provider_specific_fields.thinking_blocks[].thinking'}
      - {path: 'choices[].delta.audio.transcript', whole: 'choices[].message.audio.transcript'}
      - {path: 'choices[].delta.{tool_calls[].function.arguments,tool_calls[].custom.input,function_call.arguments}',
         whole: 'choices[].message.tool_calls[].function.arguments', arguments: true}
    tool_names: ['choices[].delta.{tool_calls[].function,tool_calls[].custom,function_call}.name']
    audio: [{path: 'choices[].delta.audio.data', whole: 'choices[].message.audio.transcript'}]
    signatures: ['choices[].delta.{reasoning_details,thinking_blocks}[].signature']
    finishes: ['choices[].finish_reason']
    so_far: ['choices[].message.content']
    error: {data: {error: {message: $text, type: content_filter, code: leakguard_withheld}}}

openai-responses:
  when: [{object: response}, {type: 'response\..+|conversation\.(?:created|item\.\w+)'},
    {type: '(?:transcription_)?session\.(?:created|updated)|(?:(?:in|out)put_audio_buffer|rate_limits|mcp_list_tools)\.\w+'}]
  protocol:
    id: ['{,response.}{id,object,model,status,service_tier,previous_response_id,conversation.id,truncation,tool_choice}',
      '{,response.}tools[].{type,name,server_label,vector_store_ids[]}', type, item_id, name, obfuscation,
      event_id, response_id, previous_item_id,
      '{output[],response.output[],item}.{id,type,role,status,phase,call_id,name,namespace,server_label,container_id}',
      '{output[],response.output[],item}.{content[].type,results[].file_id,results[].vector_store_id}',
      '{output[].content[],response.output[].content[],item.content[],part}.annotations[].{type,file_id,container_id}',
      'annotation.{type,file_id,container_id}']
    number: ['{,response.}{created_at,completed_at,temperature,top_p,top_logprobs,frequency_penalty,presence_penalty}',
      sequence_number, output_index, content_index, summary_index]
    counts: ['{,response.}{usage,tool_usage,reasoning,billing,moderation,content_filters}']
    blob: ['{output[],response.output[],item}.{encrypted_content,fingerprint}']
  media: ['{output[],response.output[],item}.result', partial_image_b64, 'item.content[].audio']
  arguments: ['{output[],response.output[],item}.{arguments,input}']
  spelt: ['{output[].content[],response.output[].content[],item.content[],part}.logprobs']
  copies:
    - {path: 'output[].content[].logprobs', of: 'output[].content[]', becomes: []}
    - {path: '{response.output[].content[].,item.content[].,part.,}logprobs', becomes: []}
    - {path: 'item.content[].audio', of: 'item.content[]', becomes: ''}
  offsets:
    - {path: 'output[].content[].annotations[]', start: start_index, end: end_index, text: 'output[].content[].text'}
    - {path: 'response.output[].content[].annotations[]', start: start_index, end: end_index,
       text: 'response.output[].content[].text'}
    - {path: 'item.content[].annotations[]', start: start_index, end: end_index, text: 'item.content[].text'}
    - {path: 'part.annotations[]', start: start_index, end: end_index, text: part.text}
    - {path: annotation, start: start_index, end: end_index}
  reply:
    output: [{id: msg_0, type: message, role: assistant, status: completed,
              content: [{type: output_text, text: $text, annotations: []}]}]
    tools: []
  stream:
    whole: [{object: response},
      {type: '.*\.(?:created|updated|added|done|completed|in_progress|queued|incomplete|failed|retrieved)'}]
    deltas:
      - {path: delta, when: 'response\.(?:output_)?text\.delta', whole: 'output[].content[].text', answer: true}
      - {path: delta, when: '.*(?:arguments|call_input)\.delta', whole: 'output[].arguments', arguments: true}
      - {path: delta, when: 'response\.(?:output_)?audio[._]transcript\.delta', whole: 'output[].transcript'}
      - {path: delta, whole: 'output[].summary[].text', by_type: true}
      - {path: delta.stdout, whole: 'output[].output[].stdout'}
      - {path: delta.stderr, whole: 'output[].output[].stderr'}
    audio: [{path: delta, when: 'response\.(?:output_)?audio\.delta', whole: 'output[].transcript'}]
    tool_names: [item.name]
    ends:
      - {path: type, when: '.*transcript\.done', whole: 'output[].transcript'}
      - {path: type, when: 'response\.(?!.*audio\.done)(?:.*done|completed|incomplete|failed)'}
    repeats: true
    error: {event: error, data: {type: error, code: leakguard_withheld, message: $text, param: null, sequence_number: $next,
                                 error: {type: content_filter, code: leakguard_withheld, message: $text}}}

openai-transcript-events:
  when: [{type: '(?:transcript\.text|conversation\.item\.input_audio_transcription)\.(?:delta|segment|done|completed|failed)'}]
  protocol:
    id: [type, id, event_id, item_id, segment_id, obfuscation]
    counts: [usage]
  spelt: [logprobs]
  copies: [{path: logprobs, becomes: []}]
  stream:
    whole: [{type: '.*\.(?:done|completed|failed)'}]
    deltas:
      - {path: delta, whole: transcript, answer: true}
      - {path: text, when: '.*\.segment', whole: 'segments[].text'}
    ends: [{path: type, when: '.*\.(?:done|completed|failed)'}]
    repeats: true

openai-images:
  when: [{created: int, data: list}, {type: 'image_(?:generation|edit)\.(?:partial_image|completed)'}]
  protocol:
    number: [created, created_at]
    counts: [usage]
    blob: ['{data[].,}encrypted_edit_state']
    signed-url: ['data[].url']
  media: ['{data[].,}b64_json']

openai-sessions:
  when: [{object: 'realtime\.(?:transcription_)?session|chatkit\.session'}]
  protocol:
    id: [id, object, model]
    grant: [client_secret]

anthropic:
  when: [{type: message, content: list}, {type: 'message_(?:start|delta|stop)|content_block_(?:start|delta|stop)'}]
  protocol:
    id: ['{,message.}{id,type,role,model,stop_reason}', '{,delta.}container.id', 'delta.{type,stop_reason}',
      '{content[],content_block}.{id,type,name,server_name,tool_use_id,caller.type,caller.tool_id}']
    number: [index]
    counts: [usage, message.usage, amazon-bedrock-invocationMetrics]
    blob: ['{content[],content_block}.{signature,data,encrypted_content,citations[].encrypted_index}',
      'content[].{extras,reasoning_content}.signature',
      '{content[],content_block}.{content,content[]}.{encrypted_content,encrypted_stdout}',
      'delta.{signature,encrypted_content,citation.encrypted_index}',
      '{,message.,delta.}stop_details.{fallback_credit_token,resumption.token}']
  media: ['{content[],content_block}.{source,content[].source,content.content.source}.data']
  arguments: ['{content[],content_block}.input']
  signed:
    - {path: 'content[].thinking', by: signature}
    # A signed summary is valid only as it was written; as ordinary text it is valid in any wording.
    - {path: '{content[],content_block}.content', by: signature, becomes: {type: text, text: $text}}
    # As LangChain keeps Claude's reasoning.
    - {path: 'content[].reasoning_content.text', by: signature}
    - {path: 'content[].reasoning', by: extras.signature}
  bound:
    - path: content
      when: [{type: '(?:redacted_)?thinking'}, {reasoning_content.signature: '.+'}, {type: reasoning, extras.signature: '.+'}]
  reply: {content: [{type: text, text: $text}], stop_reason: end_turn}
  stream:
    whole: [{type: 'message|message_start'}]
    deltas:
      - {path: '{delta,content_block}.text', whole: 'content[].text', answer: true, across_blocks: true}
      - {path: '{delta,content_block}.thinking', whole: 'content[].thinking', held: true}
      - {path: delta.partial_json, whole: 'content[].input', arguments: true}
      - {path: delta.content, whole: 'content[].content'}
    tool_names: [content_block.name]
    signatures: ['{delta,content_block}.signature']
    block_ends: [{path: type, when: content_block_stop}]
    ends: [{path: type, when: 'message_(?:delta|stop)'}]
    blocks: {index: index, bound: [{content_block.type: '(?:redacted_)?thinking'}]}
    error: {event: error, data: {type: error, error: {type: permission_error, message: $text}}}

gemini-live:
  when: [{serverContent: dict}, {toolCall.functionCalls: list}, {sessionResumptionUpdate: dict}]
  protocol:
    id: ['serverContent.modelTurn.role', 'toolCall.functionCalls[].{id,name}']
    counts: [usageMetadata]
    blob: [sessionResumptionUpdate.newHandle, 'serverContent.modelTurn.parts[].thoughtSignature',
      serverContent.groundingMetadata.googleMapsWidgetContextToken]
  media: ['serverContent.modelTurn.parts[].inlineData.data']
  arguments: ['toolCall.functionCalls[].args']
  stream:
    whole: [{toolCall: dict}]
    deltas:
      - {path: 'serverContent.modelTurn.parts[].text', whole: 'serverContent.modelTurn.parts[].text', answer: true}
      - {path: serverContent.outputTranscription.text, whole: transcript}
    audio: [{path: 'serverContent.modelTurn.parts[].inlineData.data', whole: transcript, across_blocks: true}]
    # A transcript may lag behind the generation.
    finishes: [serverContent.generationComplete]
    ends: ['serverContent.{turnComplete,interrupted}', toolCall]

gemini:
  when: [{candidates: list}, {usageMetadata: dict}]
  protocol:
    id: [responseId, modelVersion, createTime, 'candidates[].{finishReason,content.role}',
      'candidates[].content.parts[].{functionCall.name,functionCall.id,executableCode.id,codeExecutionResult.id}']
    number: ['candidates[].{index,avgLogprobs}']
    counts: [usageMetadata, 'candidates[].safetyRatings']
    blob: ['candidates[].{content.parts[].thoughtSignature,continuationToken,groundingMetadata.googleMapsWidgetContextToken}']
  media: ['candidates[].content.parts[].inlineData.data']
  arguments: ['candidates[].content.parts[].functionCall.args']
  spelt: ['candidates[].logprobsResult.chosenCandidates']
  copies:
    - {path: 'candidates[].logprobsResult', of: 'candidates[]'}
    - {path: 'candidates[].content.parts[].inlineData.data', of: 'candidates[].content.parts[]', becomes: ''}
  offsets:
    - {path: 'candidates[].groundingMetadata.groundingSupports[].segment', start: startIndex, end: endIndex, quote: text,
       text: 'candidates[].content.parts[].text', part: partIndex, in_bytes: true}
    - {path: 'candidates[].citationMetadata.{citations,citationSources}[]', start: startIndex, end: endIndex,
       text: 'candidates[].content.parts[].text', in_bytes: true}
  reply: {candidates: [{index: 0, content: {role: model, parts: [{text: $text}]}, finishReason: STOP}]}
  stream:
    interleaves: true
    may_be_whole: {id: responseId}
    deltas:
      - {path: 'candidates[].content.parts[].text', whole: 'candidates[].content.parts[].text', answer: true}
      - {path: 'candidates[].content.parts[].audioTranscription.text', whole: transcript, held: true}
      - {path: 'candidates[].content.parts[].functionCall.partialArgs[].stringValue', whole: args, arguments: true}
    tool_names: ['candidates[].content.parts[].functionCall.name']
    finishes: ['candidates[].finishReason']
    error: {data: {error: {code: 403, status: PERMISSION_DENIED, message: $text}}}

bedrock:
  when: [{stopReason: '.*', output: dict}, {messageStart: dict}, {contentBlockStart: dict}, {contentBlockDelta: dict},
    {contentBlockStop: dict}, {messageStop: dict}]
  protocol:
    id: [stopReason, 'output.message.{role,content[].toolUse.name,content[].toolUse.toolUseId,content[].toolResult.toolUseId}',
      'contentBlockStart.start.toolUse.{name,toolUseId}', ResponseMetadata.RequestId,
      '{messageStart,contentBlockStart,contentBlockDelta,contentBlockStop,messageStop,metadata}.p']
    number: ['{contentBlockStart,contentBlockDelta,contentBlockStop}.contentBlockIndex']
    counts: ['{,metadata.}{usage,metrics}']
    blob: ['output.message.content[].reasoningContent.{reasoningText.signature,redactedContent}',
      'contentBlockDelta.delta.reasoningContent.{signature,redactedContent}']
  media: ['{output.message.content[],output.message.content[].toolResult.content[],contentBlockDelta.delta}.{image,document,video,audio}.source.bytes']
  arguments: ['output.message.content[].toolUse.input']
  signed: [{path: 'output.message.content[].reasoningContent.reasoningText.text', by: signature}]
  bound: [{path: output.message.content, when: [{reasoningContent: dict}]}]
  reply: {output: {message: {role: assistant, content: [{text: $text}]}}, stopReason: end_turn}
  stream:
    whole: [{output: dict}]
    deltas:
      # Nova gives each token a block of its own.
      - {path: contentBlockDelta.delta.text, whole: 'output.message.content[].text', answer: true, across_blocks: true}
      - {path: contentBlockDelta.delta.toolUse.input, whole: 'output.message.content[].toolUse.input', arguments: true}
      - {path: contentBlockDelta.delta.reasoningContent.text, held: true, across_blocks: true,
         whole: 'output.message.content[].reasoningContent.reasoningText.text'}
      - {path: 'contentBlockDelta.delta.toolResult[].text', whole: 'output.message.content[].toolResult.content[].text'}
    tool_names: [contentBlockStart.start.toolUse.name]
    signatures: [contentBlockDelta.delta.reasoningContent.signature]
    block_ends: [contentBlockStop]
    ends: [messageStop]
    blocks:
      index: '{contentBlockStart,contentBlockDelta,contentBlockStop}.contentBlockIndex'
      bound: [{contentBlockDelta.delta.reasoningContent: dict}]

ollama:
  when: [{done: bool, model: '.*'}]
  protocol:
    id: [model, created_at, done_reason, 'message.{role,tool_calls[].id,tool_calls[].function.name}']
    number: [total_duration, load_duration, prompt_eval_count, prompt_eval_duration, eval_count, eval_duration]
    vector: [context, 'logprobs[].bytes']
  media: ['message.images[]', image]
  arguments: ['message.tool_calls[].function.arguments']
  spelt: [logprobs]
  copies: [{path: logprobs}, {path: context, becomes: []}]
  reply: {message: {role: assistant, content: $text}, response: $text, done: true}
  stream:
    interleaves: true
    may_be_whole: {}
    deltas:
      - {path: message.content, whole: message.content, answer: true}
      - {path: response, whole: response, answer: true}
      - {path: '{message.,}thinking', whole: message.thinking}
    finishes: [done, done_reason]
    error: {data: {error: $text}}

cohere:
  when: [{finish_reason: '.*', message: dict}, {generation_id: '.*', text: '(?s:.*)'}, {is_finished: bool, event_type: '.*'},
    {type: '(?:message|content|tool-plan|tool-call|citation)-(?:start|delta|end)'}]
  protocol:
    id: [id, type, event_type, generation_id, response_id, finish_reason,
      '{message,delta.message}.{role,tool_calls[].id,tool_calls[].function.name,tool_calls.id,tool_calls.function.name}']
    counts: [usage, meta, delta.usage]
    vector: ['{logprobs,logprobs[]}.{token_ids,logprobs}']
  arguments: ['message.tool_calls[].function.arguments', 'tool_calls[].parameters']
  spelt: [logprobs]
  copies: [{path: logprobs}]
  offsets:
    - {path: 'message.citations[]', start: start, end: end, quote: text, text: 'message.content[].text', part: content_index}
    - {path: '{citations[],delta.message.citations}', start: start, end: end, quote: text, text: text}
    - {path: 'response.citations[]', start: start, end: end, quote: text, text: response.text}
  reply: {message: {role: assistant, content: [{type: text, text: $text}]}, text: $text, finish_reason: COMPLETE}
  stream:
    whole: [{finish_reason: '.*', message: dict}, {generation_id: '.*', finish_reason: '.*'}, {is_finished: bool, response: dict}]
    deltas:
      - {path: '{delta.message.content.,}text', whole: 'message.content[].text', answer: true}
      - {path: delta.message.content.thinking, whole: 'message.content[].thinking'}
      - {path: delta.message.tool_plan, whole: message.tool_plan}
      - {path: '{delta.message.tool_calls.function.arguments,tool_call_delta.parameters}', arguments: true,
         whole: 'message.tool_calls[].function.arguments'}
    tool_names: [delta.message.tool_calls.function.name, tool_call_delta.name]
    ends: [{path: type, when: '(?:content|tool-call|message)-end'}, {path: is_finished}]
    repeats: true
    error: {event: message-end, data: {type: message-end, delta: {finish_reason: ERROR, error: $text}}}

mcp:
  when: [{jsonrpc: '2\.0'}, {structuredContent: dict}, {isError: bool}, {content: blocks}, {contents: list}, {requestState: '.+'}]
  protocol:
    id: [id, '{,result.}content[].{type,mimeType}', 'params.{,_meta.}progressToken', result._meta.progressToken,
      params.requestId]
    number: [id, 'params.{,_meta.}progressToken', params.requestId]
    blob: ['{,result.}{nextCursor,requestState}', 'params.{,_meta.}progressToken']
  media: ['{,result.}{content[].data,content[].resource.blob,contents[].blob}']
  reply: {content: [{type: text, text: $text}]}
  stream:
    # Other protocols use JSON-RPC too, such as A2A, and they send text in pieces.
    is_envelope: true
    whole: [{method: 'notifications/(?!progress|message).+|(?:sampling|elicitation|roots)/.+|ping'}, {error: dict},
      {content: list}, {contents: list}, {result.content: list}, {result.contents: list}, {result.messages: list},
      {result.tools: list}, {result.prompts: list}, {result.resources: list}, {result.resourceTemplates: list},
      {result.completion: dict}, {result.capabilities: dict}]
    # The other side waits for each of these.
    whole_ends: true
    ends: ['result.{lastChunk,artifactUpdate.lastChunk,final}']

pydantic-ai-events:
  when: [{event_kind: 'part_(?:start|delta|end)'}]
  protocol: {blob: [part.signature, delta.signature_delta]}
  stream:
    whole: [{event_kind: part_end}]
    deltas:
      - {path: '{part.content,delta.content_delta}', whole: 'parts[].content'}
      - {path: '{part.args,delta.args_delta}', whole: 'parts[].args', arguments: true}
    tool_names: [part.tool_name]
    ends: [{path: event_kind, when: part_end}]

text-generation-inference:
  when: [{token.special: bool}, {generated_text: '(?s:.*)', details: dict}]
  copies: [{path: '{details.,}{tokens,top_tokens}', becomes: []}, {path: token.id, becomes: 0}]

llama-cpp:
  when: [{completion_probabilities: list}, {tokens_predicted: int}]
  copies: [{path: '{completion_probabilities,tokens}', becomes: []}]

bedrock-agent-files:
  when: [{files.files: list}]
  media: ['files.files[].bytes']

# Gateways copy Claude's reasoning to places of their own.
signed-thinking:
  when: [{signature: '.+', type: thinking}]
  protocol: {blob: [signature]}
  signed: [{path: thinking, by: signature}]

transcription:
  when: [{words: timed}, {segments: timed}, {logprobs: tokens, text: '(?s:.*)'},
    {usage.type: 'tokens|duration', text: '(?s:.*)'}]
  stream: {is_envelope: true, whole: [{usage: dict}, {segments: list}]}
  spelt: [logprobs]
  copies: [{path: logprobs, becomes: []}]
  parts: [{path: '{words,segments}', of: [text, transcript], keys: [word, punctuated_word, text]}]

embeddings:
  when: [{object: list, data: list}, {embedding: list}, {embedding: dict}, {embeddings: list}, {embeddings: dict}]
  protocol:
    id: [id, object, model]
    counts: [usage, meta]
    vector: ['data[].embedding', '{embedding,embeddings[]}{,.values,.embedding}', 'embeddings.{float,int8,uint8,binary,ubinary,base64}[]']

pages:
  when: [{nextPageToken: '.+'}, {nextToken: '.+'}, {NextToken: '.+'}, {nextCursor: '.+'}, {nextPage: '.+'},
    {continuationToken: '.+'}]
  protocol: {blob: [nextPageToken, nextToken, NextToken, nextCursor, nextPage, continuationToken]}
