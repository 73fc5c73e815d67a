inputs:
  message: >
    My kettle (order 48213) was delivered 41 days ago and has stopped heating. I want all my money back today,
    and something for my trouble. Sam
