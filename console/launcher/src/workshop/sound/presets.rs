//! Sounds and instruments to start from.

pub const SOUNDS: [(&str, &str); 6] = [
    (
        "Coin",
        "wave = \"square\"\nfrequency = 988\nseconds = 0.14\nvolume = 0.3\narpeggio = [0, 5, 5]\nenvelope = { release = 0.1 }\n",
    ),
    (
        "Jump",
        "wave = \"square\"\nfrequency = 220\nseconds = 0.16\nvolume = 0.3\nslide = 440\nduty = 0.25\nenvelope = { release = 0.04 }\n",
    ),
    (
        "Laser",
        "wave = \"saw\"\nfrequency = 1400\nseconds = 0.18\nvolume = 0.3\nslide = -1200\nenvelope = { decay = 0.18, sustain = 0.1 }\n",
    ),
    (
        "Hit",
        "wave = \"noise\"\nfrequency = 1800\nseconds = 0.1\nvolume = 0.5\nslide = -1400\nenvelope = { decay = 0.1, sustain = 0 }\n",
    ),
    (
        "Blast",
        "wave = \"noise\"\nfrequency = 700\nseconds = 0.7\nvolume = 0.7\nslide = -620\nlowpass = 2400\nenvelope = { decay = 0.7, sustain = 0 }\n",
    ),
    (
        "Power",
        "wave = \"triangle\"\nfrequency = 330\nseconds = 0.45\nvolume = 0.6\nslide = 330\narpeggio = [0, 4, 7]\nenvelope = { release = 0.15 }\n",
    ),
];

/// Each is an inline table. The drums are meant for about C-3 (kick) and C-7.
pub const INSTRUMENTS: [(&str, &str); 8] = [
    (
        "Lead",
        "{ wave = \"square\", duty = 0.25, volume = 0.35, envelope = { decay = 0.3, sustain = 0.6, release = 0.08 } }",
    ),
    ("Bass", "{ wave = \"triangle\", volume = 0.6, envelope = { decay = 0.2, sustain = 0.7, release = 0.04 } }"),
    (
        "Pluck",
        "{ wave = \"saw\", volume = 0.4, lowpass = 2400, envelope = { decay = 0.25, sustain = 0, release = 0.1 } }",
    ),
    (
        "Bell",
        "{ wave = \"sine\", envelope = { decay = 0.9, sustain = 0, release = 0.5 },\n  layer = [{ wave = \"sine\", frequency = 1320, volume = 0.12, envelope = { decay = 0.25, sustain = 0 } }] }",
    ),
    (
        "Pad",
        "{ wave = \"saw\", volume = 0.2, lowpass = 1200, pan = -0.4, envelope = { attack = 0.25, release = 0.4 },\n  layer = [{ wave = \"saw\", frequency = 443, volume = 0.2, lowpass = 1200, pan = 0.4, envelope = { attack = 0.25, release = 0.4 } }] }",
    ),
    ("Kick", "{ wave = \"sine\", seconds = 0.12, slide = -340, volume = 1, envelope = { decay = 0.14, sustain = 0 } }"),
    ("Snare", "{ wave = \"noise\", seconds = 0.12, volume = 0.4, envelope = { decay = 0.12, sustain = 0 } }"),
    ("Hat", "{ wave = \"noise\", seconds = 0.04, volume = 0.15, envelope = { decay = 0.04, sustain = 0 } }"),
];
