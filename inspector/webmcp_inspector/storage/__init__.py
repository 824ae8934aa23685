"""What is kept between runs: settings, presets, lesson progress and browser profiles."""
