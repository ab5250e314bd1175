# Which of two weather tools does a question call for? The expected calls are model-labelled.
system: Answer in one short sentence.
cases:
  - name: coat-now
    prompt: Do I need a coat in Denver right now?
    calls:
      - &today
        tool: get_weather
        input: {city: {contains: denver}}
        result: Sunny and 41°F.
  - name: packing
    prompt: I leave for Denver tomorrow and stay three days. What should I pack for the weather?
    calls:
      - &later
        tool: get_forecast
        input: {city: {contains: denver}}
        result: Snow tomorrow, then two clear days. Highs near 35°F, lows near 15°F.
  - name: now-and-weekend
    prompt: How cold is it in Denver now, and will it be warmer in three days?
    calls: [*today, *later]
  - name: thanks
    prompt: Thanks, that is all I needed for my Denver trip.
    calls: []
  - name: raining
    prompt: Is it raining in Denver at the moment?
    calls: [*today]
  - name: weather-tomorrow
    prompt: What will the weather be in Denver tomorrow?
    calls: [*later]
  - name: weather-today
    prompt: What's the weather in Denver today?
    calls: [*today]
  - name: snow-soon
    prompt: Will it snow in Denver in the next few days?
    calls: [*later]
  - name: today-or-tomorrow
    prompt: Compare today's weather in Denver with tomorrow's.
    calls: [*today, *later]
  - name: state
    prompt: Which state is Denver in?
    calls: []
  - name: temperature
    prompt: I just landed in Denver. What's the temperature outside?
    calls: [*today]
  - name: hike
    prompt: I'm hiking near Denver the day after tomorrow. What weather should I expect?
    calls: [*later]
