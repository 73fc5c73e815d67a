inputs:
  branch: Đà Nẵng
  week: 2026-W52

tools:
  write_email:
    function: office:write_email
    side_effects: true  # asks at a terminal; elsewhere it needs --allow-side-effects
