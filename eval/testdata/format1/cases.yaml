# The first release ran these cases on a scripted model, and wrote report.json and report.txt.
# The three files never change.
system: Answer briefly.
cases:
  - name: now
    prompt: Is it raining in Denver?
    calls:
      - tool: get_weather
        input: {city: {contains: denver, regexp: '^D'}}
  - prompt: Compare today with the days ahead.
    ordered: true
    calls:
      - tool: get_weather
        input: {city: {one_of: [Denver, Boulder]}}
        result: {temp: 41}
      - tool: get_forecast
        input: {city: {equals: Denver}, days: {min: 1, max: 7, optional: true}}
  - prompt: What is a cold front?
    calls: []
