"""Tiny, randomly initialised models of the real architectures, saved as the hub would hold them."""

import torch
import transformers as tf

TEXT = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
# Weights wide enough that a wrong position or a missing picture moves the scores.
TEXT |= {"initializer_range": 0.3}
VISION = {**TEXT, "image_size": 32, "patch_size": 8}
SQUARE = {"size": {"height": 32, "width": 32}}
CROPPED = {"size": {"shortest_edge": 32}, "crop_size": {"height": 32, "width": 32}}
CHAT = (
    "{% for message in messages %}{{ message.role | upper }}: {% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}\n{% endfor %}"
    "{% if add_generation_prompt %}ASSISTANT:{% endif %}"
)


def byte_pairs():
    return tf.AutoTokenizer.from_pretrained("distilbert/distilgpt2", pad_token="<|endoftext|>")


def word_pieces():
    return tf.AutoTokenizer.from_pretrained("distilbert/distilbert-base-uncased")


def sentence_pieces():
    return tf.AutoTokenizer.from_pretrained("google/flan-t5-small")


def decoder(model_type, tokenizer, **extra):
    ends = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    return {"model_type": model_type, "vocab_size": len(tokenizer), **ends, **TEXT, **extra}


def t5(tokenizer):
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
    return {"model_type": "t5", "vocab_size": len(tokenizer), "decoder_start_token_id": 0, **sizes}


def blip(config_class, model_class, processor, text):
    config = config_class(
        vision_config=VISION,
        qformer_config={**TEXT, "encoder_hidden_size": 32},
        text_config=text,
        num_query_tokens=4,
        image_token_index=processor.tokenizer.convert_tokens_to_ids("<image>"),
        initializer_range=0.3,
    )
    return model_class(config), processor


def blip2(tokenizer, text):
    processor = tf.Blip2Processor(tf.BlipImageProcessor(**SQUARE), tokenizer, num_query_tokens=4)
    return blip(tf.Blip2Config, tf.Blip2ForConditionalGeneration, processor, text(tokenizer))


def instructblip(tokenizer, text):
    pictures = tf.BlipImageProcessor(**SQUARE)
    processor = tf.InstructBlipProcessor(pictures, tokenizer, word_pieces(), num_query_tokens=4)
    model_class = tf.InstructBlipForConditionalGeneration
    return blip(tf.InstructBlipConfig, model_class, processor, text(tokenizer))


def opt(tokenizer):
    config = decoder("opt", tokenizer, ffn_dim=64, word_embed_proj_dim=32, init_std=0.3)
    return {key: value for key, value in config.items() if key != "intermediate_size"}


def llama(tokenizer):
    return decoder("llama", tokenizer, num_key_value_heads=2)


def git():
    processor = tf.GitProcessor(tf.CLIPImageProcessor(**CROPPED), word_pieces())
    return tf.GitForCausalLM(tf.GitConfig(vision_config=VISION, **TEXT)), processor


def paligemma():
    pictures = tf.SiglipImageProcessor(**SQUARE)
    pictures.image_seq_length = 16
    processor = tf.PaliGemmaProcessor(pictures, byte_pairs())
    config = tf.PaliGemmaConfig(
        vision_config={**VISION, "vision_use_head": False},
        text_config=decoder("gemma", processor.tokenizer, num_key_value_heads=1, head_dim=8),
        image_token_index=processor.image_token_id,
        vocab_size=len(processor.tokenizer),
        projection_dim=32,
        hidden_size=32,
    )
    return tf.PaliGemmaForConditionalGeneration(config), processor


def idefics2():
    pictures = tf.Idefics2ImageProcessor(size={"shortest_edge": 24, "longest_edge": 32})
    processor = tf.Idefics2Processor(pictures, byte_pairs(), image_seq_len=4, chat_template=CHAT)
    resampler = {"resampler_n_latents": 4, "resampler_depth": 1, "resampler_head_dim": 8}
    config = tf.Idefics2Config(
        vision_config=VISION,
        perceiver_config={"hidden_size": 32, "initializer_range": 0.3, **resampler},
        text_config=decoder("mistral", processor.tokenizer, num_key_value_heads=2),
        image_token_id=processor.image_token_id,
    )
    return tf.Idefics2ForConditionalGeneration(config), processor


def llava(chat_template):
    tokenizer = byte_pairs()
    tokenizer.add_tokens(["<image>"], special_tokens=True)
    processor = tf.LlavaProcessor(
        tf.CLIPImageProcessor(**CROPPED),
        tokenizer,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=chat_template,
    )
    config = tf.LlavaConfig(
        vision_config={"model_type": "clip_vision_model", **VISION},
        text_config=llama(tokenizer),
        image_token_index=processor.image_token_id,
    )
    return tf.LlavaForConditionalGeneration(config), processor


def qwen(config_class, model_class, processor_class, vision, **text):
    tokenizer = byte_pairs()
    marks = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
    tokenizer.add_tokens(marks, special_tokens=True)
    pictures = tf.Qwen2VLImageProcessor(patch_size=8, min_pixels=1024, max_pixels=4096)
    chat = CHAT.replace("<image>", "".join(marks[:3]))
    processor = processor_class(pictures, tokenizer, tf.Qwen2VLVideoProcessor(), chat_template=chat)
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    text = decoder("", tokenizer, num_key_value_heads=2, rope_parameters=rope, **text)
    del text["model_type"]
    sizes = {"depth": 2, "hidden_size": 32, "intermediate_size": 64, "num_heads": 4}
    ids = tokenizer.convert_tokens_to_ids(marks)
    config = config_class(
        text_config=text,
        vision_config=sizes | {"patch_size": 8, "out_hidden_size": 32} | vision,
        vision_start_token_id=ids[0],
        image_token_id=ids[1],
        vision_end_token_id=ids[2],
        video_token_id=ids[3],
    )
    return model_class(config), processor


def qwen2_5():
    classes = tf.Qwen2_5_VLConfig, tf.Qwen2_5_VLForConditionalGeneration, tf.Qwen2_5_VLProcessor
    return qwen(*classes, {"fullatt_block_indexes": [1], "window_size": 32})


def qwen3():
    classes = tf.Qwen3VLConfig, tf.Qwen3VLForConditionalGeneration, tf.Qwen3VLProcessor
    return qwen(*classes, {"deepstack_visual_indexes": [0]}, head_dim=8)


def qwen3_5():
    classes = tf.Qwen3_5Config, tf.Qwen3_5ForConditionalGeneration, tf.Qwen3VLProcessor
    linear = {f"linear_{each}_head_dim": 8 for each in ("key", "value")}
    linear |= {f"linear_num_{each}_heads": 2 for each in ("key", "value")}
    return qwen(
        *classes, {}, head_dim=32, layer_types=["linear_attention", "full_attention"], **linear
    )


def llama_vision():
    tokenizer = byte_pairs()
    tokenizer.add_tokens(["<|image|>", "<|python_tag|>"], special_tokens=True)
    chat = CHAT.replace("<image>", "<|image|>")
    processor = tf.MllamaProcessor(tf.MllamaImageProcessor(**SQUARE), tokenizer, chat_template=chat)
    vision = {"num_global_layers": 1, "intermediate_layers_indices": [0], "vision_output_dim": 64}
    text = decoder("", tokenizer, num_key_value_heads=2, cross_attention_layers=[1], bos_token_id=0)
    del text["model_type"]
    config = tf.MllamaConfig(
        vision_config=VISION | vision, text_config=text, image_token_index=processor.image_token_id
    )
    model = tf.MllamaForConditionalGeneration(config)
    for name, weight in model.named_parameters():
        if name.endswith("gate"):  # They start closed, which would hide the picture.
            weight.data.fill_(1)
    return model, processor


def gemma3():
    marks = {"boi_token": "<boi>", "image_token": "<soft>", "eoi_token": "<eoi>"}
    tokenizer = tf.AutoTokenizer.from_pretrained(
        "distilbert/distilgpt2", pad_token="<|endoftext|>", extra_special_tokens=marks
    )
    chat = CHAT.replace("<image>", "<boi>")
    pictures = tf.Gemma3ImageProcessor(**SQUARE)
    processor = tf.Gemma3Processor(pictures, tokenizer, chat_template=chat, image_seq_length=4)
    layers = {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
    config = tf.Gemma3Config(
        vision_config={**VISION, "vision_use_head": False},
        text_config=decoder("gemma3_text", tokenizer, num_key_value_heads=2, head_dim=8, **layers),
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
    )
    model = tf.Gemma3ForConditionalGeneration(config)
    model.model.multi_modal_projector.mm_input_projection_weight.data.normal_()
    return model, processor


ARCHITECTURES = {
    "qwen2.5-vl": qwen2_5,
    "qwen3-vl": qwen3,
    "qwen3.5": qwen3_5,
    "llama-3.2-vision": llama_vision,
    "gemma3": gemma3,
    "blip2-opt": lambda: blip2(byte_pairs(), opt),
    "blip2-flan-t5": lambda: blip2(sentence_pieces(), t5),
    "instructblip-vicuna": lambda: instructblip(byte_pairs(), llama),
    "instructblip-flan-t5": lambda: instructblip(sentence_pieces(), t5),
    "git": git,
    "paligemma": paligemma,
    "idefics2": idefics2,
    "llava": lambda: llava(CHAT),
    "llava-without-template": lambda: llava(None),
}


def save(name, folder):
    torch.manual_seed(0)
    model, processor = ARCHITECTURES[name]()
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
